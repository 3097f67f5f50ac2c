package cli

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/stackc/stackc/compiler/diag"
)

// findFiles returns the paths that are files, and the files with one of the
// extensions in those that are folders. It does not enter hidden folders. A file
// comes once however its path is spelt, and as it was named if it was.
func findFiles(paths []string, extensions ...string) (files []string, diags diag.List) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	var inFolders []string
	for _, root := range paths {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			files = append(files, root)
			continue
		}
		_ = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
			switch hidden := path != "." && strings.HasPrefix(filepath.Base(path), "."); {
			case err != nil:
				diags = append(diags, fileProblem(filepath.Join(root, path), "list", errors.Unwrap(err))...)
			case entry.IsDir() && hidden:
				return fs.SkipDir
			case hidden:
				// Such are an editor's lock files and the ._ files of macOS.
			case !entry.IsDir() && slices.Contains(extensions, strings.ToLower(filepath.Ext(path))):
				inFolders = append(inFolders, filepath.Join(root, path))
			}
			return nil
		})
	}
	files = distinct(append(files, inFolders...))
	slices.Sort(files)
	return files, diags
}

// distinct keeps the first of the paths that lead to one name in one folder. A
// link to a file counts apart, since what it includes is found from where it is.
func distinct(paths []string) []string {
	folders, seen := map[string]string{}, map[string]bool{}
	return slices.DeleteFunc(paths, func(path string) bool {
		dir, name := filepath.Split(path)
		if folders[dir] == "" {
			folders[dir] = realFolder(dir)
		}
		key := filepath.Join(folders[dir], name)
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

func realFolder(dir string) string {
	full, err := filepath.Abs(dir)
	if err == nil {
		full, err = filepath.EvalSymlinks(full)
	}
	if err != nil {
		return dir // reading the file will tell what is wrong
	}
	return full
}

// eachFile runs work on the files in parallel, and returns its results in order.
func eachFile(files []string, work func(path string) (diag.List, bool)) ([]diag.List, []bool) {
	found, flags := make([]diag.List, len(files)), make([]bool, len(files))
	var workers errgroup.Group
	// A check often waits for a neighbour that another is reading, and its core should not.
	workers.SetLimit(4 * runtime.GOMAXPROCS(0))
	for i, file := range files {
		workers.Go(func() error {
			found[i], flags[i] = work(file)
			return nil
		})
	}
	_ = workers.Wait() // no worker fails
	return found, flags
}
