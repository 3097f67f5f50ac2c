package source

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileSize is the size in bytes of the largest file that stackc reads.
const MaxFileSize = 16 << 20

// ErrTooLarge is the cause when a file is past MaxFileSize.
var ErrTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", MaxFileSize>>20)

// ReadFunc gives the bytes of a file. It is the compiler's whole file system.
type ReadFunc func(path string) ([]byte, error)

// ReadFile is the ReadFunc for files on disk. Its errors do not repeat the path.
func ReadFile(path string) ([]byte, error) {
	data, err := readLimited(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, pathErr.Err
	}
	return data, err
}

func readLimited(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return ReadAll(file)
}

// ReadAll reads a stream that stands for a file, within the limit on its size.
// With ErrTooLarge it gives the start, which tells what the file is.
func ReadAll(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxFileSize+1))
	if len(data) > MaxFileSize {
		return data[:MaxFileSize], ErrTooLarge
	}
	return data, err
}

// EncodingError reports bytes that are not text.
type EncodingError struct {
	// At is the first bad byte.
	At Range
}

func (*EncodingError) Error() string {
	return "it is not UTF-8 text; save it as UTF-8"
}

// Decode turns the bytes of a file that a person wrote into a File. A byte
// order mark selects UTF-16 and is dropped, and CRLF becomes LF, so that the
// editor and the checkout settings never change what is deployed. The error,
// if any, is an *EncodingError.
func Decode(path string, data []byte) (*File, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, &EncodingError{At: NewFile(path, "").Range(0, 0)}
	}
	text := strings.ReplaceAll(string(decoded), "\r\n", "\n")
	if utf8.ValidString(text) && !strings.Contains(text, "\x00") {
		return NewFile(path, text), nil
	}
	bad := strings.IndexFunc(text, func(r rune) bool { return r == utf8.RuneError || r == 0 })
	return nil, &EncodingError{At: NewFile(path, text[:bad]).Range(bad, bad)}
}
