package boot

import (
	"bufio"
	"maps"
	"mime"
	"net/textproto"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/compiler/yamldoc"
)

// maxMIMEDepth bounds how many multipart documents are read inside one another.
const maxMIMEDepth = 8

// partTypes are the media types that cloud-init handles.
var partTypes = []string{
	"text/cloud-config", "text/x-shellscript", "text/cloud-boothook", "text/cloud-config-archive", "text/cloud-config-jsonp",
	"text/jinja2", "text/part-handler", "text/plain", "text/x-include-url", "text/x-include-once-url", "text/x-not-multipart",
	"text/x-shellscript-per-boot", "text/x-shellscript-per-instance", "text/x-shellscript-per-once", "text/upstart-job",
	"text/x-cfninitdata", // files that Cloudbase-Init saves, on Windows
}

var (
	typeHeader = lazily(`(?im)^content-type:`)
	// looseBoundary finds what cloud-init takes though the standard does not, such as boundary===a==.
	looseBoundary = lazily(`(?i)\bboundary\s*=\s*(?:"([^"]*)"|([^;]*[^;\s]))`)
)

// bundle is what the parts of a MIME document have shown so far.
type bundle struct {
	// lists holds the top-level lists of its cloud-configs.
	lists map[string]bool
	// hasHandler is set once a part may have taught cloud-init more types.
	hasHandler bool
}

// checkMIME checks t and reports true if it is a MIME document.
func (t text) checkMIME() bool {
	if strings.HasPrefix(t.s, "#!") {
		return false // the commonest start, and one that no header has
	}
	start := strings.ToLower(t.s[:min(len(t.s), mimeWindow)])
	labelled := strings.Contains(start, "mime-version:")
	header, _, ok := t.splitHeader()
	switch {
	case !ok || header.Get("Content-Type") == "":
		return false
	case !labelled:
		t.warn(diag.BootMIME, t.opening(), "this has no MIME-Version header, so cloud-init will not look for its parts").
			WithHint("add the line MIME-Version: 1.0 under this one")
	}
	t.checkEntity(&bundle{lists: map[string]bool{}}, 0)
	return true
}

// splitHeader returns the MIME header that t starts with, and the offset of the body.
func (t text) splitHeader() (header textproto.MIMEHeader, body int, ok bool) {
	if body = strings.Index("\n"+t.s, "\n\n") + 1; body == 0 {
		body = len(t.s)
	}
	header, err := textproto.NewReader(bufio.NewReader(strings.NewReader(t.s[:body] + "\n\n"))).ReadMIMEHeader()
	return header, body, err == nil
}

func (t text) checkEntity(b *bundle, depth int) {
	header, start, ok := t.splitHeader()
	if !ok || hasHole(header.Get("Content-Type")) {
		if b.hasHandler = true; !hasHole(t.s[:start]) {
			t.warn(diag.BootMIME, t.opening(), "the headers of this part run into its content").WithHint("put an empty line between them")
		}
		return
	}
	typeLine := t.line(0)
	if at := typeHeader().FindStringIndex(t.s[:start]); at != nil {
		typeLine = t.line(at[0])
	}
	mediaType, params, _ := mime.ParseMediaType(header.Get("Content-Type")) // a part without one is plain text
	if loose := looseBoundary().FindStringSubmatch(header.Get("Content-Type")); params["boundary"] == "" && loose != nil {
		params = map[string]string{"boundary": loose[1] + loose[2]}
	}
	body := t.slice(extent{start, len(t.s)})
	switch {
	case strings.HasPrefix(mediaType, "multipart/"):
		if depth < maxMIMEDepth {
			for _, part := range t.parts(typeLine, start, params["boundary"]) {
				t.slice(part).checkEntity(b, depth+1)
			}
		}
		return
	case mediaType == "text/part-handler":
		b.hasHandler = true
	case mediaType != "" && !slices.Contains(partTypes, mediaType):
		if !b.hasHandler && !strings.Contains(mediaType, "gzip") {
			t.warn(diag.BootMIME, typeLine, "cloud-init ignores a part of the type %s", t.quote(typeLine, mediaType)).
				WithHint("%s", t.suggest(typeLine, mediaType, partTypes, "use text/cloud-config or text/x-shellscript"))
		}
		return
	}
	switch strings.ToLower(header.Get("Content-Transfer-Encoding")) {
	case "base64":
		if body, ok = body.decode(diag.BootMIME, false); !ok {
			return
		}
	case "quoted-printable":
		return
	}
	b.merge(body, body.checkPart(mediaType), header.Get("Merge-Type")+header.Get("X-Merge-Type") != "")
}

// parts returns the parts of the body that starts at offset.
func (t text) parts(typeLine extent, offset int, boundary string) []extent {
	var parts []extent
	start := -1
	for line := range strings.Lines(t.s[offset:]) {
		rest, isBoundary := strings.CutPrefix(strings.TrimRight(line, " \t\n"), "--"+boundary)
		if isBoundary && boundary != "" && (rest == "" || rest == "--") {
			if start >= 0 && offset > start {
				parts = append(parts, extent{start, offset - 1})
			}
			if start = offset + len(line); rest == "--" {
				return parts
			}
		}
		offset += len(line)
	}
	if start >= 0 {
		// cloud-init does without the closing boundary.
		return append(parts, extent{start, len(t.s)})
	}
	if !hasHole(t.s) {
		t.fail(diag.BootMIME, typeLine, "no line starts a part with this boundary, so the server gets no parts").
			WithHint(`name it here as boundary="NAME", and start each part with the line --NAME`)
	}
	return nil
}

// merge warns of each list that replaces one from an earlier part.
func (b *bundle) merge(t text, config *yamldoc.Node, saysHow bool) {
	if config == nil {
		return
	}
	saysHow = saysHow || config.Get("merge_how") != nil || config.Get("merge_type") != nil
	lists := map[string]bool{}
	for _, field := range config.Fields {
		if field.Value.Kind() != value.ListKind {
			continue
		}
		if lists[field.Key] = true; b.lists[field.Key] && !saysHow {
			at := extentOf(field.KeyAt)
			t.warn(diag.BootMIME, at, "this %s replaces the one in an earlier part", t.quote(at, field.Key)).
				WithHint(`join the lists in one part, or add merge_how: "list(append)+dict(recurse_array)+str()" to this one`)
		}
	}
	maps.Copy(b.lists, lists)
}
