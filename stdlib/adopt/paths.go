package adopt

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"
)

const (
	maxSegment = 100
	maxDepth   = 8
)

// IsFileName reports whether a stack's name can be that of its file.
func IsFileName(name string) bool { return name == safeSegment(name) }

// safeSegment gives a name that is not hidden, leads nowhere else and needs no quotes.
func safeSegment(name string) string {
	name = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("._-", r) {
			return r
		}
		return '_'
	}, name)
	name = strings.ToValidUTF8(name[max(0, len(name)-maxSegment):], "")
	if name == "" || name[0] == '.' || name[0] == '-' {
		return "_" + name
	}
	return name
}

// segments returns the folders and the base of a file's name in Heat, which is any text.
func segments(name string) []string {
	if address, err := url.Parse(name); err == nil && address.Path != "" {
		name = address.Path
	}
	parts := strings.FieldsFunc(name, func(r rune) bool { return r == '/' || r == '\\' })
	if parts = slices.DeleteFunc(parts, func(part string) bool { return part == "." || part == ".." }); len(parts) == 0 {
		return []string{"file"}
	}
	for i, part := range parts {
		parts[i] = safeSegment(part)
	}
	return parts
}

// paths gives each of Heat's files a relative path of its own that never leads upward.
type paths struct {
	// shared is how many folders the names of all local files start with.
	shared int
	// isFolder has each path that is taken, in lower case since some file systems ignore case.
	isFolder map[string]bool
}

func isRemote(name string) bool { return strings.Contains(name, "://") && !isLocal(name) }

func isLocal(name string) bool { return strings.HasPrefix(name, "file://") }

func newPaths(names []string, reserved ...string) *paths {
	p := &paths{isFolder: map[string]bool{}}
	for _, name := range reserved {
		p.isFolder[strings.ToLower(name)] = false
	}
	var first []string
	for _, name := range slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isLocal(name) }) {
		parts := segments(name)
		if first == nil {
			first, p.shared = parts, len(parts)-1
		}
		p.shared = min(p.shared, len(parts)-1)
		for !slices.Equal(first[:p.shared], parts[:p.shared]) {
			p.shared--
		}
	}
	return p
}

// place returns a new path for a file. An extension that is not empty takes the place of its own.
func (p *paths) place(name, extension string) string {
	parts := segments(name)
	switch {
	case isLocal(name):
		parts = parts[p.shared:]
	case isRemote(name):
		parts = parts[len(parts)-1:]
	}
	parts = parts[max(0, len(parts)-maxDepth):]
	if base := &parts[len(parts)-1]; extension != "" {
		*base = strings.TrimSuffix(*base, path.Ext(*base)) + extension
	}
	placed := ""
	for i, part := range parts {
		placed = p.claim(path.Join(placed, part), i < len(parts)-1)
	}
	return placed
}

// claim returns wanted, with a number if need be. Only a folder can be shared.
func (p *paths) claim(wanted string, folder bool) string {
	extension := path.Ext(wanted)
	for n, try := 2, wanted; ; n++ {
		if isFolder, taken := p.isFolder[strings.ToLower(try)]; !taken || folder && isFolder {
			p.isFolder[strings.ToLower(try)] = folder
			return try
		}
		try = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(wanted, extension), n, extension)
	}
}
