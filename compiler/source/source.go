// Package source holds the text of input files and positions in it.
//
// A position is a byte offset. Lines and columns are worked out only when a
// message needs them.
package source

import (
	"fmt"
	"path/filepath"
	"sort"
	"strings"
	"sync"
	"unicode/utf8"
)

// Extension ends the name of a KDSL file.
const Extension = ".kdsl"

// IsKDSL reports whether the file at path is in KDSL.
func IsKDSL(path string) bool { return strings.EqualFold(filepath.Ext(path), Extension) }

// File is one input, as UTF-8 text with \n line ends.
type File struct {
	// Path names the file as the user would: it appears in messages.
	Path string
	Text string
	// Private files may hold passwords, so messages never quote their lines.
	Private bool

	indexOnce  sync.Once
	lineStarts []int32
	// characters counts those before each multiple of stride.
	countOnce  sync.Once
	characters []int
}

// NewFile wraps text that is already clean. Use Decode for bytes from disk.
func NewFile(path, text string) *File {
	return &File{Path: path, Text: text}
}

// Range returns the bytes from start up to end.
func (f *File) Range(start, end int) Range {
	return Range{File: f, Start: int32(start), End: int32(end)}
}

func (f *File) lines() []int32 {
	f.indexOnce.Do(func() {
		f.lineStarts = make([]int32, 1, strings.Count(f.Text, "\n")+1)
		offset := 0
		for line := range strings.Lines(f.Text) {
			if offset += len(line); strings.HasSuffix(line, "\n") {
				f.lineStarts = append(f.lineStarts, int32(offset))
			}
		}
	})
	return f.lineStarts
}

// Line returns the number, from 1, of the line that holds offset.
func (f *File) Line(offset int) int {
	starts := f.lines()
	return sort.Search(len(starts), func(i int) bool { return int(starts[i]) > offset })
}

// LineRange returns a line without its newline. A number outside the file
// gives the nearest line.
func (f *File) LineRange(line int) Range {
	starts := f.lines()
	line = max(1, min(line, len(starts)))
	end := len(f.Text)
	if line < len(starts) {
		end = int(starts[line]) - 1
	}
	return f.Range(int(starts[line-1]), end)
}

// Range is a stretch of a file. The zero Range is nowhere.
type Range struct {
	File       *File
	Start, End int32
}

// IsValid reports whether r is in a file.
func (r Range) IsValid() bool { return r.File != nil }

// To returns the range from the start of r to the end of last.
func (r Range) To(last Range) Range {
	r.End = last.End
	return r
}

// Text returns the source that r covers.
func (r Range) Text() string {
	if !r.IsValid() {
		return ""
	}
	return r.File.Text[r.Start:r.End]
}

// Position returns the line and column of the start of r, both from 1.
// Columns count characters, as editors do.
func (r Range) Position() (line, column int) {
	if !r.IsValid() {
		return 0, 0
	}
	line = r.File.Line(int(r.Start))
	return line, r.File.charactersBefore(r.Start) - r.File.charactersBefore(r.File.LineRange(line).Start) + 1
}

// stride is how many bytes lie between two entries of File.characters.
const stride = 256

// charactersBefore takes the same time anywhere, even in JSON that is all on one line.
func (f *File) charactersBefore(offset int32) int {
	f.countOnce.Do(func() {
		f.characters = make([]int, 1, len(f.Text)/stride+1)
		for end := stride; end <= len(f.Text); end += stride {
			f.characters = append(f.characters, f.characters[len(f.characters)-1]+characterStarts(f.Text[end-stride:end]))
		}
	})
	return f.characters[offset/stride] + characterStarts(f.Text[offset-offset%stride:offset])
}

func characterStarts(text string) int {
	n := 0
	for i := range len(text) {
		if utf8.RuneStart(text[i]) {
			n++
		}
	}
	return n
}

// String returns file:line:column.
func (r Range) String() string {
	if !r.IsValid() {
		return ""
	}
	line, column := r.Position()
	return fmt.Sprintf("%s:%d:%d", r.File.Path, line, column)
}
