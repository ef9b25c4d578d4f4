package keys

import (
	"reflect"
	"testing"

	"github.com/chromedp/cdproto/input"
)

func TestSpellingsMeanTheSame(t *testing.T) {
	for _, spellings := range [][]string{
		{"Control+A", "ctrl+a", "CTRL + A", "Ctrl-a", "Meta+a", "ControlOrMeta+A"},
		{"Enter", "return", "\n"},
		{"ArrowDown", "down", "arrow_down", "Arrow Down"},
		{"Space", " ", "spacebar"},
		{"Control++", "ctrl+plus"},
	} {
		want, _ := Parse(spellings[0])
		for _, spelling := range spellings {
			if got, err := Parse(spelling); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("Parse(%q) = %v, %v; want %v", spelling, got, err, want)
			}
		}
	}
}

func FuzzEveryKeyIsReleased(f *testing.F) {
	for _, seed := range []string{"Shift+Tab Tab", "+", "ctrl+", "é", "F5", "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		chords, _ := Parse(text)
		for _, chord := range chords {
			down := 0
			for _, event := range chord.Events() {
				if down++; event.Type == input.DispatchKeyEventTypeKeyUp {
					down -= 2
				}
			}
			if down != 0 {
				t.Errorf("%q leaves %d keys down", text, down)
			}
		}
	})
}
