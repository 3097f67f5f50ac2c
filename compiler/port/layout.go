package port

import (
	"fmt"
	"path/filepath"
	"strings"
)

// layout gives each file a path of its own inside the output folder.
type layout struct {
	// root is the folder of the main template.
	root   string
	placed map[placement]string
	// taken holds paths in lower case, since some file systems ignore case.
	taken map[string]bool
}

// placement tells the port of a file from a plain copy of it.
type placement struct{ from, extension string }

func newLayout(main string) *layout {
	return &layout{root: filepath.Dir(absolute(main)), placed: map[placement]string{}, taken: map[string]bool{}}
}

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return filepath.Clean(path)
}

// natural returns a file's path from the main template, less any steps upward.
func (l *layout) natural(from string) string {
	path, err := filepath.Rel(l.root, absolute(from))
	if err != nil {
		return filepath.Base(from)
	}
	for up := ".." + string(filepath.Separator); strings.HasPrefix(path, up); {
		path = path[len(up):]
	}
	return path
}

// place returns where a file goes: at wanted, or with a number if that is taken.
func (l *layout) place(from, wanted string) (to string, isNew bool) {
	key := placement{absolute(from), filepath.Ext(wanted)}
	if to, ok := l.placed[key]; ok {
		return to, false
	}
	to = wanted
	for n := 2; l.taken[strings.ToLower(to)]; n++ {
		to = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(wanted, key.extension), n, key.extension)
	}
	l.placed[key], l.taken[strings.ToLower(to)] = to, true
	return to, true
}

// relative returns how one file of the output names another.
func relative(from, to string) string {
	path, _ := filepath.Rel(filepath.Dir(from), to) // both lie in one folder
	return filepath.ToSlash(path)
}
