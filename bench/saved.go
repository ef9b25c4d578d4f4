package main

import (
	"context"
	"errors"
	"slices"
)

const wholePage = 5_000_000

// pageText is a page as each side read it.
type pageText struct{ name, ours, bare string }

// savedPages times opening and reading each page whole, and then reading it again.
func (b *bench) savedPages(ctx context.Context, names []string) (rows []row, texts []pageText, err error) {
	if len(names) == 0 {
		return nil, nil, nil
	}
	var opens, repeats []row
	for _, name := range names {
		open, again, text, err := b.savedPage(ctx, name)
		if err != nil {
			return nil, nil, err
		}
		opens, repeats, texts = append(opens, open), append(repeats, again), append(texts, text)
	}
	return slices.Concat(underTotal("open and observe all saved pages", opens), underTotal("observe them again", repeats)), texts, nil
}

func (b *bench) savedPage(ctx context.Context, name string) (open, again row, text pageText, err error) {
	text.name = name
	url := b.site + "/saved/" + name
	observe := func() (err error) {
		text.ours, err = b.agent.call(ctx, "snapshot", args{"max_chars": wholePage})
		return err
	}
	read := func() (err error) {
		text.bare, err = b.bare.Text(ctx)
		return err
	}
	ourOpen := func() (err error) {
		text.ours, err = b.agent.call(ctx, "open", args{"url": url, "wait_until": "domcontentloaded", "max_chars": wholePage})
		return err
	}
	openAndRead := func() error { return errors.Join(b.bare.Open(ctx, url), read()) }

	if open, err = b.compare(name, whole(ourOpen), whole(openAndRead)); err == nil {
		again, err = b.compare(name, whole(observe), whole(read))
	}
	return open, again, text, err
}

// underTotal puts rows below their sum, which is taken round by round.
func underTotal(name string, rows []row) []row {
	total := row{name, make(times, len(rows[0].ours)), make(times, len(rows[0].bare))}
	for i, each := range rows {
		rows[i].name = "  " + each.name
		for round := range each.ours {
			total.ours[round] += each.ours[round]
			total.bare[round] += each.bare[round]
		}
	}
	return append([]row{total}, rows...)
}
