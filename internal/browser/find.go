package browser

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"jumpseat/internal/api"
)

// Find returns the executable to launch: the one named, or else an installed one.
func Find(named string) (string, error) {
	if named != "" {
		path, err := exec.LookPath(named)
		if err != nil {
			return "", api.Errorf(api.Unavailable, "The browser %s cannot be run (%v). Point JUMPSEAT_BROWSER, or its path in settings.json, at a Chromium, Chrome, Edge or Brave executable.", named, err)
		}
		return path, nil
	}
	for _, candidate := range candidates(runtime.GOOS, os.Getenv) {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", api.Errorf(api.Unavailable, "No Chromium, Chrome, Edge or Brave was found. Install one (on Debian: apt install chromium), or set JUMPSEAT_BROWSER to its executable.")
}

func candidates(system string, env func(string) string) []string {
	var paths []string
	switch system {
	case "darwin":
		for _, app := range []string{"Chromium", "Google Chrome", "Microsoft Edge", "Brave Browser"} {
			for _, root := range []string{"/", env("HOME")} {
				paths = append(paths, filepath.Join(root, "Applications", app+".app", "Contents", "MacOS", app))
			}
		}
	case "windows":
		for _, program := range []string{`Chromium\Application\chrome.exe`, `Google\Chrome\Application\chrome.exe`, `Microsoft\Edge\Application\msedge.exe`, `BraveSoftware\Brave-Browser\Application\brave.exe`} {
			for _, root := range []string{"ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
				paths = append(paths, env(root)+`\`+program)
			}
		}
	default:
		// MCP clients often start servers with a bare PATH, so the usual folders are tried too.
		for _, name := range []string{"chromium", "chromium-browser", "google-chrome-stable", "google-chrome", "microsoft-edge-stable", "microsoft-edge", "brave-browser", "brave"} {
			paths = append(paths, name, "/usr/bin/"+name, "/snap/bin/"+name)
		}
	}
	return paths
}
