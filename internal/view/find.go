package view

import (
	"strings"
)

const (
	// fewMatches is how many matches still get their neighbouring lines.
	fewMatches   = 12
	maxFoundLine = 1_500
	maxNeighbour = 300
)

// Find returns the lines that hold a phrase, or else all its words, with their
// headings and neighbours, and the number of matches.
func Find(lines []Line, query string) (found []Line, matches int) {
	lines = wrap(modalFirst(lines), maxFoundLine)
	words := strings.Fields(strings.ToLower(strings.Trim(query, `"' `)))
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = strings.ToLower(Plain(line.Text))
	}
	hits := matching(texts, []string{strings.Join(words, " ")})
	if len(hits) == 0 {
		hits = matching(texts, words)
	}

	shown := make(map[int]bool, len(hits))
	for _, hit := range hits {
		shown[hit] = true
		for _, near := range []int{hit - 1, hit + 1} {
			if len(hits) <= fewMatches && near >= 0 && near < len(lines) && len(texts[near]) <= maxNeighbour {
				shown[near] = true
			}
		}
	}
	heading, last := -1, -1
	for i, line := range lines {
		if strings.HasPrefix(line.Text, "#") {
			heading = i
		}
		if !shown[i] {
			continue
		}
		if heading > last && heading != i {
			found, last = append(found, Line{lines[heading].Text, Elsewhere}), heading
		}
		if last >= 0 && last != i-1 {
			found = append(found, Line{Gap, Elsewhere})
		}
		found, last = append(found, Line{line.Text, Elsewhere}), i
	}
	return found, len(hits)
}

func matching(texts, words []string) []int {
	var hits []int
	for i, text := range texts {
		if HasAll(text, words) {
			hits = append(hits, i)
		}
	}
	return hits
}

// HasAll reports whether text holds every word.
func HasAll(text string, words []string) bool {
	for _, word := range words {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}
