package page

import (
	"fmt"
	"strings"
	"sync"

	"jumpseat/internal/view"
)

// keptRefs bounds one generation of a tab's refs.
const keptRefs = 250_000

// Refs are the refs that one tab has shown. They outlive its Page, so that a
// ref from before a restart is refused with what it was.
type Refs struct {
	// next issues a number that the session has never issued.
	next func() int

	mu sync.Mutex
	// Two generations: an old one is dropped whole when a third begins.
	young, old generation
}

type generation struct {
	numbers map[string]int
	shown   map[int]shownRef
}

type shownRef struct{ label, key string }

// NewRefs returns an empty table that takes its numbers from next.
func NewRefs(next func() int) *Refs {
	r := &Refs{next: next}
	r.age()
	return r
}

// Renumber makes the table take its numbers from another source, forgetting the old ones if they could clash.
func (r *Refs) Renumber(next func() int, forget bool) {
	if forget {
		r.age()
		r.age()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.next = next
}

func (r *Refs) age() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ageLocked()
}

func (r *Refs) ageLocked() {
	r.old, r.young = r.young, generation{map[string]int{}, map[int]shownRef{}}
}

func (r *Refs) show(text string) string {
	return view.ReplaceMarks(text, func(label, key string) string { return fmt.Sprintf("%s(e%d)", label, r.number(label, key)) })
}

func (r *Refs) number(label, key string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	if number := r.young.numbers[key]; number != 0 {
		return number
	}
	number := r.old.numbers[key]
	if number == 0 {
		number = r.next()
	}
	if len(r.young.shown) >= keptRefs {
		r.ageLocked()
	}
	// The copies let go of the observation that they were cut from.
	shown := shownRef{strings.Clone(view.Shorten(strings.TrimSpace(label), 200)), strings.Clone(key)}
	r.young.numbers[shown.key], r.young.shown[number] = number, shown
	return number
}

func (r *Refs) lookUp(number int) (shownRef, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if shown, found := r.young.shown[number]; found {
		return shown, true
	}
	shown, found := r.old.shown[number]
	return shown, found
}

// Has reports whether this tab showed a ref.
func (r *Refs) Has(number int) bool {
	_, found := r.lookUp(number)
	return found
}
