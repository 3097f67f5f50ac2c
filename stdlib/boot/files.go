package boot

import (
	"compress/gzip"
	"encoding/base64"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/compiler/yamldoc"
)

const (
	// maxDecoded is the size of the largest encoded file that is read.
	maxDecoded = 1 << 20
	fileKeys   = "path content owner permissions encoding append defer source"
	encodings  = "b64 base64 gz gzip gz+b64 gz+base64 gzip+b64 gzip+base64 text/plain"
)

func (t text) checkFiles(list *yamldoc.Node, isCoreOS bool) {
	for _, file := range t.entries(list, "write_files") {
		t.onlyKeys(file, "an item of write_files", fileKeys)
		if file.Get("path").IsNull() {
			t.warn(diag.CloudConfigValue, extentOf(file.At), "this item of write_files has no path, so it is not written").
				WithHint("add a path, or remove the dash that parts it from the item above")
		}
		t.checkMode(file.Get("permissions"), isCoreOS)
		if content, ok := t.fileContent(file); ok {
			// The file may be a template, or the start of one, and nothing need run it.
			content.doubtful = true
			content.checkFileContent(t.spelling(file.Get("path")), file.Get("append").IsNull())
		}
	}
}

func (t text) checkMode(mode *yamldoc.Node, isCoreOS bool) {
	written := t.spelling(mode)
	if mode.IsNull() || hasHole(written) || strings.HasPrefix(written, "*") {
		return
	}
	const hint = "write it in octal and in quotes, as in '0644'"
	at := extentOf(mode.At)
	if mode.Scalar.IsInt() && !isCoreOS {
		if written[0] != '0' && looksOctal(mode.Scalar.Int()) && !t.hasSecret(at) {
			t.warn(diag.FileMode, at, "%s is a decimal number, which gives the file the mode 0%o", written, mode.Scalar.Int()).
				WithHint("write '0%s'", written)
		}
		return
	}
	digits := written
	if !isCoreOS {
		digits = strings.TrimPrefix(strings.TrimSpace(written), "0o")
	}
	if _, err := strconv.ParseUint(digits, 8, 12); err != nil && !isTypedMode(digits) || isCoreOS && len(digits) < 3 {
		t.warn(diag.FileMode, at, "%s is not a file mode", t.quote(at, written)).WithHint(hint)
	}
}

// isTypedMode reports whether digits are the mode of a regular file as stat gives it.
func isTypedMode(digits string) bool {
	mode, err := strconv.ParseUint(digits, 8, 16)
	return err == nil && mode&^0o7777 == 0o100000
}

// looksOctal tells 644, a slip, from 420, which is how a program writes 0644.
func looksOctal(n int64) bool {
	return n > 0o777 && n <= 777 || slices.Contains([]int64{400, 440, 444, 500, 1777, 2755, 2775, 4755}, n)
}

// fileContent returns what will be in a file, if that can be told.
func (t text) fileContent(file *yamldoc.Node) (content text, ok bool) {
	node, encodingNode := file.Get("content"), file.Get("encoding")
	encoding := strings.ToLower(strings.TrimSpace(t.spelling(encodingNode)))
	if encoding != "" && !encodingNode.IsNull() && !slices.Contains(strings.Fields(encodings), encoding) {
		t.oneOf(diag.FileEncoding, encodingNode, "the encoding of a file", encodings)
		return t, false
	}
	if !t.is(node, value.StringKind, "the content of a file") {
		return t, false
	}
	isBinary := strings.HasSuffix(strings.TrimRight(t.s[:node.At.Start], " \n"), binaryTag)
	isBase64, isGzip := strings.HasSuffix(encoding, "64"), strings.HasPrefix(encoding, "gz")
	switch content = t.scalar(node); {
	case isBinary && isBase64:
		return t, false
	case isBinary || isBase64:
		return content.decode(diag.FileEncoding, isGzip)
	case isGzip && !hasHole(content.s):
		t.warn(diag.FileEncoding, extentOf(encodingNode.At), "the content is text, which cannot be gzip data").
			WithHint("use the encoding gz+b64 for what gzip_base64 gives")
		return t, false
	}
	return content, true
}

// decode undoes base64, and then gzip if isGzip.
func (t text) decode(code diag.Code, isGzip bool) (content text, ok bool) {
	if hasHole(t.s) {
		return t, false
	}
	data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(t.s), ""))
	if err != nil {
		t.warn(code, t.opening(), "this content is said to be base64, but is not").WithHint("encode it with base64, or remove the encoding")
		return t, false
	}
	if isGzip {
		var reader io.Reader
		if reader, err = gzip.NewReader(strings.NewReader(string(data))); err == nil {
			data, err = io.ReadAll(io.LimitReader(reader, maxDecoded+1))
		}
		if err != nil {
			t.warn(code, t.opening(), "this content is said to be gzip data, but is not").WithHint("encode it with gzip_base64, or use the encoding b64")
			return t, false
		}
	}
	return t.decoded(extent{t.opening().start, len(t.s)}, string(data)), len(data) <= maxDecoded
}

func (t text) checkFileContent(name string, isWhole bool) {
	folder := path.Dir(name)
	switch unit := strings.TrimSuffix(path.Base(folder), ".d"); {
	case !isWhole:
	case strings.HasPrefix(t.s, "#!"):
		if line := t.line(0); strings.HasSuffix(t.at(line), "\r") {
			t.warn(diag.ScriptLineEnds, line, "this script has Windows line ends, so its #! line names no program").WithHint(lineEndHint)
		}
		t.checkScript()
	case isUnitFolder(folder) && isUnitName(path.Base(name)):
		t.checkUnit(path.Base(name), true)
	case isUnitFolder(path.Dir(folder)) && isUnitName(unit) && path.Ext(name) == ".conf":
		t.checkUnit(unit, false)
	}
}

func isUnitFolder(folder string) bool {
	return strings.HasSuffix(folder, "/systemd/system") || strings.HasSuffix(folder, "/systemd/user")
}
