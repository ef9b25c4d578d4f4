package session

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"jumpseat/internal/api"
	"jumpseat/internal/browser"
	"jumpseat/internal/files"
	"jumpseat/internal/page"
	"jumpseat/internal/view"
)

// maxPopups bounds the tabs that one page can open.
const maxPopups = 20

// listener takes what the browser reports about one page of a tab.
type listener struct {
	tab  *Tab
	page *page.Page
}

func (l *listener) HasFrame(id string) bool { return l.page.HasFrame(id) }

func (l *listener) Popup(target *browser.Tab) browser.Listener {
	m, opener := l.tab.manager, l.tab
	m.mu.Lock()
	s := opener.session
	siblings := len(slices.DeleteFunc(slices.Clone(s.tabs), func(t *Tab) bool { return t.opener != l.page }))
	var popup *Tab
	var store bool
	if siblings < maxPopups {
		popup, store, _ = s.newTab("", opener.Browser)
	}
	if popup != nil {
		popup.previous, popup.opener, popup.contextOwner = opener, l.page, opener.contextOwner
	}
	m.mu.Unlock()
	if popup == nil {
		l.page.Tell(page.Note{Text: "A pop-up was closed, because there are too many tabs."})
		return nil
	}
	p := page.New(target.ID, target.Session, popup.refs, l.page.Emulation())
	popup.adopt(target, p)
	p.Relate(popup.ID, l.page)
	l.page.Relate(opener.ID, p)
	p.MayHide()
	l.page.MayHide()

	announcement := fmt.Sprintf("A pop-up opened as tab %s. To work in it, pass tab %q.", popup.ID, popup.ID)
	done := l.page.Expect(page.Note{Text: announcement})
	go func() {
		defer done()
		if store {
			m.store.save()
		}
		p.AwaitLoad(context.Background())
		// One that asked for an address and stayed blank carries a download, and is about to close.
		if popup.remember(p); !popup.Closed() && (!p.Blank() || len(p.Requests()) == 0) {
			url, _ := p.Location()
			l.page.Tell(page.Note{Text: announcement, Evidence: []string{popup.ID + ": " + view.Shorten(page.Redact(url), 300)}})
		}
	}()
	return &listener{popup, p}
}

func (l *listener) Download(download *browser.Download) {
	m := l.tab.manager
	m.mu.Lock()
	s, p, dir, opener := l.tab.session, l.page, l.tab.session.dir, l.tab.opener
	m.mu.Unlock()
	// A pop-up that only carries a download closes at once, so its opener is told.
	if opener != nil && p.Blank() {
		p = opener
	}
	name := files.CleanName(download.Name)
	done := p.Expect(page.Note{Text: "A download is still running; browser_inspect lists it when it ends.", Evidence: []string{"download: " + name}})
	go func() {
		defer done()
		<-download.Done
		note := keep(download, name, m.Workspace(dir))
		p.Tell(note)
		m.mu.Lock()
		defer m.mu.Unlock()
		s.downloads = append(s.downloads[max(0, len(s.downloads)-keptDownloads+1):], note.Evidence...)
	}()
}

// keep moves a download from quarantine to the output folder.
func keep(download *browser.Download, name string, workspace files.Workspace) page.Note {
	failure := func(why string) page.Note {
		return page.Note{Text: "A download failed. " + why, Evidence: []string{"failed download: " + name + " from " + view.Shorten(page.Redact(download.URL), 200)}}
	}
	file, err := os.Open(download.Path)
	if err == nil {
		defer os.Remove(download.Path) //nolint:errcheck // the quarantine is emptied at the next launch anyway
		defer file.Close()             //nolint:errcheck // it was only read
	}
	if download.Failed || err != nil {
		return failure("The server broke it off, or it was too large.")
	}
	path, err := workspace.Save("", name, file)
	if err != nil {
		return failure(err.Error())
	}
	info, err := file.Stat()
	if err != nil {
		return failure(err.Error())
	}
	return page.Note{Text: "A file was downloaded.", Evidence: []string{fmt.Sprintf("download: %s, %d bytes, saved as %s", filepath.Base(path), info.Size(), path)}}
}

func (l *listener) Closed(reason string) {
	t, m := l.tab, l.tab.manager
	if reason != "" {
		l.page.End(api.Errorf(api.Gone, "%s", reason))
		t.remember(l.page)
		return
	}
	blank := l.page.Blank()
	m.mu.Lock()
	s, opener := t.session, t.opener
	wasCurrent := s.current == t
	t.closed, t.page, t.target = true, nil, nil
	s.remove(t)
	news := fmt.Sprintf("Tab %s closed itself.", t.ID)
	if wasCurrent && s.current != nil {
		news += fmt.Sprintf(" The current tab is %s again.", s.current.ID)
	}
	if wasCurrent {
		s.lostCurrent = news
	}
	m.mu.Unlock()
	l.page.End(api.Errorf(api.Gone, "the tab closed itself"))
	if opener != nil && !blank && !wasCurrent {
		opener.Tell(page.Note{Text: news})
	}
	m.store.saveSoon()
}
