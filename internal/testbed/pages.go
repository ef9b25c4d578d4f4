package testbed

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

// PagesVariable names the folder of saved real pages, which are kept outside the repository.
const PagesVariable = "JUMPSEAT_PAGES"

// Pages are saved real pages. As a handler, it serves each at /name.
type Pages struct {
	Dir   string
	Names []string
}

// PagesDir is where the saved pages are looked for. A relative folder starts at the repository.
func PagesDir() string {
	dir := cmp.Or(os.Getenv(PagesVariable), filepath.Join("..", "shared", "pages"))
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(Root(), dir)
}

// FindPages lists the saved pages, and fails when there are none.
func FindPages() (Pages, error) {
	pages := Pages{Dir: PagesDir()}
	entries, err := os.ReadDir(pages.Dir)
	if err != nil && !os.IsNotExist(err) {
		return pages, err
	}
	for _, entry := range entries {
		if name, found := strings.CutSuffix(entry.Name(), ".html"); found {
			pages.Names = append(pages.Names, name)
		}
	}
	if len(pages.Names) == 0 {
		return pages, fmt.Errorf("there are no saved pages in %s; %s names another folder", pages.Dir, PagesVariable)
	}
	return pages, nil
}

func (p Pages) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// The pages still refer to outside images, frames and style sheets.
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	http.ServeFileFS(w, r, os.DirFS(p.Dir), strings.TrimPrefix(r.URL.Path, "/")+".html")
}
