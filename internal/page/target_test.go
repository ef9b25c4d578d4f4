package page

import (
	"reflect"
	"strings"
	"testing"
)

func TestParseTarget(t *testing.T) {
	for text, want := range map[string]Target{
		"e12":                {Ref: 12},
		" @e12 ":             {Ref: 12},
		"[ref=e12]":          {Ref: 12},
		"[Orders](e12)":      {Ref: 12},
		"text=e12":           {Text: "e12"},
		"E12":                {Text: "E12"},
		"Route e12 north":    {Text: "Route e12 north"},
		"css=a[href='(e1)']": {CSS: "a[href='(e1)']"},
		"10, 20.5":           {Point: &point{10, 20.5}},
	} {
		if got := ParseTarget(text); !reflect.DeepEqual(got, want) {
			t.Errorf("ParseTarget(%q) = %+v", text, got)
		}
	}
}

func FuzzTargetIsOneThing(f *testing.F) {
	for _, seed := range []string{"e0", "e99999999999", "css=", "(1,2)", "x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		set, target := 0, reflect.ValueOf(ParseTarget(text))
		for i := range target.NumField() {
			if !target.Field(i).IsZero() {
				set++
			}
		}
		if set != 1 && strings.TrimSpace(text) != "" {
			t.Errorf("%q is %d things", text, set)
		}
	})
}

func TestReformattingKeepsTheMeaning(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"(555) 123", "555123"}: true, {"555-123", "555123"}: true, {"AB1", "ab1"}: true, {"$1,000.00", "1000"}: true, {"10,5", "10.5"}: true,
		{"15", "1.5"}: false, {"123", "0123"}: false, {"5", "-5"}: false, {"10.00", "1000"}: false, {"abc", "abcd"}: false, {"", "-"}: false,
	} {
		if sameButForFormat(pair[0], pair[1]) != want {
			t.Errorf("%q for %q should be %v", pair[0], pair[1], want)
		}
	}
}
