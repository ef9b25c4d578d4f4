package browser

import (
	"slices"
	"testing"
)

func TestUsualPlacesAreSearched(t *testing.T) {
	env := func(name string) string {
		return map[string]string{"HOME": "/Users/u", "ProgramFiles(x86)": `C:\P86`}[name]
	}
	for system, want := range map[string]string{
		"darwin":  "/Users/u/Applications/Brave Browser.app/Contents/MacOS/Brave Browser",
		"windows": `C:\P86\Microsoft\Edge\Application\msedge.exe`,
		"linux":   "/usr/bin/google-chrome",
	} {
		if got := candidates(system, env); !slices.Contains(got, want) {
			t.Errorf("%s: %q", system, got)
		}
	}
}
