package settings

import (
	"strings"
	"testing"
	"time"
)

func TestParseTakesHandEdits(t *testing.T) {
	got, err := Parse([]byte("\ufeff{ // mine\r\n\"default_browser\": \"work\", \"browsers\": {\"work\": {\"kind\": \"Managed\", \"idle\": \"1h\",},},\r\n} // end"))
	if err != nil || got.Default() != "work" || got.Browsers["work"].IdleTime() != time.Hour || got.Browsers[Managed].IdleTime() != 10*time.Minute {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestParseNamesTheCause(t *testing.T) {
	for text, cause := range map[string]string{
		"{\n\"version\" 1}":                        "line 2",
		`{"version": 2}`:                           "version 2",
		`{"polcy": {}}`:                            "polcy",
		`{"default_browser": "work"}`:              "managed, private",
		`{"browsers": {"../x": {}}}`:               "cannot name a browser",
		`{"browsers": {"x": {"idle": "a while"}}}`: "30m",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: %v", text, err)
		}
	}
}
