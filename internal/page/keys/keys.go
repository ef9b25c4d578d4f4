// Package keys turns key names and text into keyboard events.
package keys

import (
	"runtime"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"

	"jumpseat/internal/api"
)

// The protocol's modifier bits.
const (
	alt int64 = 1 << iota
	control
	meta
	shift
)

type modifier struct {
	bit int64
	key kb.Key
}

var modifiers = []modifier{
	{control, kb.Key{Key: "Control", Code: "ControlLeft", Windows: 17}},
	{meta, kb.Key{Key: "Meta", Code: "MetaLeft", Windows: 91}},
	{alt, kb.Key{Key: "Alt", Code: "AltLeft", Windows: 18}},
	{shift, kb.Key{Key: "Shift", Code: "ShiftLeft", Windows: 16}},
}

var modifierNames = map[string]int64{
	"control": control, "ctrl": control, "strg": control, "alt": alt, "option": alt, "opt": alt, "shift": shift,
	"meta": meta, "cmd": meta, "command": meta, "win": meta, "super": meta, "mod": primary(), "controlormeta": primary(),
}

var aliases = map[string]string{
	"esc": "escape", "return": "enter", "del": "delete", "ins": "insert", "spacebar": "space", "plus": "+",
	"up": "arrowup", "down": "arrowdown", "left": "arrowleft", "right": "arrowright", "pgup": "pageup", "pgdn": "pagedown",
}

// macOS edits through menu commands, which a synthetic shortcut has to name itself.
var editCommands = map[string]string{"a": "selectAll", "c": "copy", "x": "cut", "v": "paste", "z": "undo", "Z": "redo", "y": "redo"}

var byName = sync.OnceValue(func() map[string]kb.Key {
	names := map[string]kb.Key{}
	for _, key := range kb.Keys {
		if !key.Shift {
			names[strings.ToLower(key.Code)] = *key
		}
	}
	for _, key := range kb.Keys {
		if _, taken := names[strings.ToLower(key.Key)]; !taken && len(key.Key) > 1 {
			names[strings.ToLower(key.Key)] = *key
		}
	}
	for _, m := range modifiers {
		names[strings.ToLower(m.key.Key)] = m.key
	}
	return names
})

func primary() int64 {
	if runtime.GOOS == "darwin" {
		return meta
	}
	return control
}

// Chord is a key with the modifiers that are held for it.
type Chord struct {
	key  kb.Key
	held int64
}

// Parse reads keys such as "Enter", "ctrl+a" or "Tab Tab Enter".
func Parse(text string) ([]Chord, error) {
	if text == " " || text == "\n" || text == "\t" {
		return []Chord{ForRune(rune(text[0]))}, nil
	}
	if key, known := named(strings.ReplaceAll(text, " ", "")); known && len(text) > 3 {
		return []Chord{{key: key}}, nil
	}
	var chords []Chord
	for field := range strings.FieldsSeq(strings.NewReplacer(" + ", "+").Replace(text)) {
		chord, known := parseChord(field)
		if !known {
			return nil, api.Errorf(api.Invalid, "%q is not a key. Use names such as Enter, Escape, Tab, ArrowDown or Control+A; for text, use type.", field)
		}
		chords = append(chords, chord)
	}
	if len(chords) == 0 {
		return nil, api.Errorf(api.Invalid, "press needs a key as its value, such as Enter or Control+A.")
	}
	return chords, nil
}

func parseChord(text string) (chord Chord, known bool) {
	for {
		at := strings.IndexAny(text, "+-")
		if at <= 0 || at == len(text)-1 || modifierNames[strings.ToLower(text[:at])] == 0 {
			break
		}
		chord.held |= modifierNames[strings.ToLower(text[:at])]
		text = text[at+1:]
	}
	if r, size := utf8.DecodeRuneInString(text); size == len(text) && unicode.IsLetter(r) && chord.held != 0 {
		// Control+A means the A key, not a capital.
		if text = strings.ToLower(text); chord.held&shift != 0 {
			text = strings.ToUpper(text)
		}
	}
	chord.key, known = named(text)
	// An agent cannot know the system, so either modifier makes an editing shortcut.
	if editCommands[chord.key.Key] != "" && chord.held&(control|meta) != 0 && chord.held&alt == 0 {
		chord.held = chord.held&^(control|meta) | primary()
	}
	return chord, known
}

func named(name string) (kb.Key, bool) {
	if r, size := utf8.DecodeRuneInString(name); size == len(name) && size > 0 {
		return ForRune(r).key, unicode.IsPrint(r)
	}
	name = strings.ToLower(strings.ReplaceAll(name, "_", ""))
	if alias := aliases[name]; alias == "+" {
		return named(alias)
	} else if alias != "" {
		name = alias
	}
	key, known := byName()[name]
	return key, known
}

// ForRune returns the key that types a character.
func ForRune(r rune) Chord {
	if r == '\n' {
		r = '\r'
	}
	// Above ASCII the table uses code points as names for special keys.
	if key := kb.Keys[r]; key != nil && r < utf8.RuneSelf {
		return Chord{key: *key}
	}
	return Chord{key: kb.Key{Key: string(r), Text: string(r), Print: true}}
}

// Events returns the presses and releases of the chord.
func (c Chord) Events() []input.DispatchKeyEventParams {
	event := func(kind input.DispatchKeyEventType, key kb.Key, held int64) input.DispatchKeyEventParams {
		return input.DispatchKeyEventParams{Type: kind, Key: key.Key, Code: key.Code, WindowsVirtualKeyCode: key.Windows, Modifiers: held}
	}
	var presses, releases []input.DispatchKeyEventParams
	var held int64
	for _, m := range modifiers {
		if c.held&m.bit != 0 {
			releases = append([]input.DispatchKeyEventParams{event(input.DispatchKeyEventTypeKeyUp, m.key, held)}, releases...)
			held |= m.bit
			presses = append(presses, event(input.DispatchKeyEventTypeRawKeyDown, m.key, held))
		}
	}
	if c.key.Shift {
		held |= shift
	}
	down := event(input.DispatchKeyEventTypeRawKeyDown, c.key, held)
	if c.key.Print && held&^shift == 0 {
		down.Type, down.Text = input.DispatchKeyEventTypeKeyDown, c.key.Text
	}
	if command := editCommands[c.key.Key]; command != "" && held&meta != 0 {
		down.Commands = []string{command}
	}
	return append(append(presses, down, event(input.DispatchKeyEventTypeKeyUp, c.key, held)), releases...)
}
