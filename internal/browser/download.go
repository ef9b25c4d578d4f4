package browser

import (
	"path/filepath"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	proto "github.com/chromedp/cdproto/cdp"

	"jumpseat/internal/cdp"
)

func (m *managed) downloadBegan(event cdpbrowser.EventDownloadWillBegin) {
	m.mu.Lock()
	var listeners []Listener
	for _, tab := range m.tabs {
		if tab.listener != nil {
			listeners = append(listeners, tab.listener)
		}
	}
	m.mu.Unlock()
	for _, listener := range listeners {
		if listener.HasFrame(string(event.FrameID)) {
			download := &Download{Name: event.SuggestedFilename, URL: event.URL, Path: filepath.Join(m.quarantine, event.GUID), Done: make(chan struct{})}
			m.mu.Lock()
			m.downloads[event.GUID] = download
			m.mu.Unlock()
			listener.Download(download)
			return
		}
	}
	m.cancelDownload(event.GUID)
}

func (m *managed) downloadMoved(event cdpbrowser.EventDownloadProgress) {
	if event.State == cdpbrowser.DownloadProgressStateInProgress {
		if event.ReceivedBytes > maxDownload {
			m.cancelDownload(event.GUID)
		}
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if download := m.downloads[event.GUID]; download != nil {
		delete(m.downloads, event.GUID)
		download.Failed = event.State != cdpbrowser.DownloadProgressStateCompleted
		close(download.Done)
	}
}

// cancelDownload asks every context, because a download does not say which one it is in.
func (m *managed) cancelDownload(guid string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	cdp.Send(m.root, cdpbrowser.CancelDownload, cdpbrowser.CancelDownloadParams{GUID: guid})
	for _, id := range m.contexts {
		cdp.Send(m.root, cdpbrowser.CancelDownload, cdpbrowser.CancelDownloadParams{GUID: guid, BrowserContextID: proto.BrowserContextID(id)})
	}
}

func (m *managed) downloading() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.downloads) > 0
}
