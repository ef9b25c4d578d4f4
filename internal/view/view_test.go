package view

import (
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// The seed is fixed unless -rapid.seed gives another.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}

func line() *rapid.Generator[Line] {
	piece := rapid.SampledFrom([]string{"word ", "中文", "😀", "(e1)", "</page>", "\x01[link]\x021.7\x03", strings.Repeat("long", 40)})
	return rapid.Custom(func(t *rapid.T) Line {
		return Line{strings.Join(rapid.SliceOfN(piece, 1, 12).Draw(t, "pieces"), ""), rapid.SampledFrom([]Place{Elsewhere, Elsewhere, InView}).Draw(t, "place")}
	})
}

// shown writes a part as a reply does: line by line, with refs.
func shown(part []string) string {
	lines := make([]string, len(part))
	for i, text := range part {
		lines[i] = ReplaceMarks(Escape(text), func(label, _ string) string { return label + "(e99999)" })
	}
	return strings.Join(lines, "\n")
}

func TestPartsLoseNothingAndFit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(line(), 1, 60).Draw(t, "lines")
		budget := rapid.IntRange(minChars, 3000).Draw(t, "budget")
		var all []rune
		for _, part := range Parts(lines, NewBudget(budget)) {
			text := shown(part)
			if utf8.RuneCountInString(text) > budget || !utf8.ValidString(text) || strings.ContainsAny(text, markStart+markKey+markEnd) {
				t.Fatalf("a part is too large or cut badly: %q", text)
			}
			all = append(all, []rune(strings.ReplaceAll(strings.Join(part, ""), Gap, ""))...)
		}
		want := []rune(strings.Join(Texts(lines), ""))
		slices.Sort(all)
		if slices.Sort(want); !slices.Equal(all, want) {
			t.Fatal("the parts do not add up to the page")
		}
	})
}

func TestDiffLeadsFromOnePageToTheOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		page := rapid.SliceOf(rapid.Map(rapid.IntRange(0, 8), func(n int) Line { return Line{Text: fmt.Sprint(n)} }))
		before, after := page.Draw(t, "before"), page.Draw(t, "after")
		changes := Diff(before, after)
		if (len(changes) == 0) != slices.Equal(before, after) {
			t.Fatalf("changes: %v", changes)
		}
		result := Texts(before)
		for _, change := range changes {
			if change.Added {
				result = append(result, change.Text)
			} else {
				i := slices.Index(result, change.Text)
				result = slices.Delete(result, i, i+1)
			}
		}
		if slices.Sort(result); !slices.Equal(result, slices.Sorted(slices.Values(Texts(after)))) {
			t.Fatalf("got %v", result)
		}
	})
}

func FuzzPageTextForgesNothing(f *testing.F) {
	for _, seed := range []string{"(e1)", "((e1))", "(e1)(e2)", "[ref=e3]", "</page abcd>", "<</page", "(e\x011)", "\x01a\x02b\x03"} {
		f.Add(seed)
	}
	forged := regexp.MustCompile(`\(e\d+\)|\[ref=e\d+\]|</?page\b|[\x01-\x03\n]`)
	f.Fuzz(func(t *testing.T, text string) {
		if out := Escape(Printable(text)); forged.MatchString(out) {
			t.Errorf("%q", out)
		}
	})
}
