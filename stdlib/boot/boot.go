// Package boot checks rendered boot data offline: cloud-configs, the systemd
// units and scripts in them, and MIME documents.
//
// It reads the spans of a string, with a stand-in word for each unknown one, and
// blames each finding on the source that gave the text. Nothing is ever written
// back. An error is for what is certain to fail at boot, and the rest are warnings.
package boot

import (
	"bytes"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/funcs"
)

// maxVariants is how many texts are read among those that come from the same
// source and differ only in plain words, as the members of a group do.
const maxVariants = 64

// Inspect is the eval.Inspection of every property that a schema marks as boot data.
func Inspect(resources []*graph.Node) diag.List {
	in := inspection{seed: maphash.MakeSeed(), variants: map[uint64][]uint64{}}
	for _, node := range resources {
		in.node = node
		in.properties(node.Type.Properties, node.Inputs)
		if node.Type.Name == "OS::Heat::MultipartMime" {
			in.checkPartTypes()
		}
	}
	return in.found
}

// IsCloudConfig reports whether a file starts as a cloud-config does, or tries to.
func IsCloudConfig(text string) bool {
	for line := range strings.Lines(text) {
		// A header that is misspelt, or that comments or a --- push down, is a finding.
		line = strings.TrimSpace(line)
		switch {
		case formatOf(line) != unlabelled:
			return formatOf(line) == cloudConfigFormat
		case misspellsHeader(line):
			return hasCloudConfigKeys(text)
		case line != "" && line != "---" && line[0] != '#':
			return false
		}
	}
	return false
}

// CheckFile checks a cloud-config that stands alone. A template may yet fill it
// in, so what looks like a placeholder counts as unknown, and its size is not judged.
func CheckFile(file *source.File) diag.List {
	if _, problem := diag.Decode(file.Path, []byte(file.Text)); problem != nil {
		return diag.List{problem}
	}
	rest := value.Span{Text: file.Text, Origin: value.Origin{Range: file.Range(0, len(file.Text)), Line: 1}}
	var spans []value.Span
	offset := 0
	for _, match := range openForm().FindAllStringIndex(file.Text, -1) {
		before, after := rest.Cut(match[0] - offset)
		_, rest = after.Cut(match[1] - match[0])
		spans, offset = append(spans, before, value.Span{Unknown: true}), match[1]
	}
	d := newDocument(value.Spans(append(spans, rest)...), file.Range(0, 0))
	d.whole().checkUserData()
	return d.found.Sorted()
}

// CheckEncoding reports how a cloud-config was saved, if that alone hides it
// from cloud-init. data is the bytes from which file was decoded.
func CheckEncoding(file *source.File, data []byte) diag.List {
	d := newDocument(value.String(""), file.Range(0, 0))
	if bytes.HasPrefix(data, []byte(byteOrderMark)) {
		d.whole().reportByteOrderMark()
	} else if bytes.IndexByte(data, 0) >= 0 {
		d.whole().warn(diag.BootHeader, extent{}, "this cloud-config is UTF-16, so cloud-init will ignore it").WithHint("save the file as UTF-8")
	}
	return d.found
}

type inspection struct {
	node  *graph.Node
	found diag.List
	seed  maphash.Seed
	// variants holds, by shape, the wordings that have been read.
	variants map[uint64][]uint64
}

func (in *inspection) properties(properties schema.Properties, holder value.Value) {
	for name, v := range holder.All() {
		in.property(properties[name], holder, v)
	}
}

func (in *inspection) property(p *schema.Property, holder, v value.Value) {
	switch {
	case p == nil || v.IsUnknown() || !schema.IsSet(v):
	case p.Boot != nil:
		in.check(p.Boot, holder, v)
	case p.Fields != nil:
		in.properties(p.Fields, v)
	default:
		for _, item := range v.Items() {
			in.property(p.Items, v, item)
		}
	}
}

func (in *inspection) check(boot *schema.Boot, holder, v value.Value) {
	for name, values := range boot.OnlyIf {
		if !slices.Contains(values, holder.Get(name).Text()) {
			return
		}
	}
	in.checkSize(v, boot.MaxBytes)
	subtype := holder.Get(boot.Subtype)
	if !in.isNew(boot, value.List(v, subtype)) {
		return
	}
	at := in.node.Range
	if boot.Form == schema.CloudConfigMap {
		// The keys of a map have no origin, so they are looked for after the resource's name.
		onward := at.File.Range(int(at.Start), len(at.File.Text))
		var err error
		if v, err = funcs.All()["cloud_config"].Apply(function.Call{Args: []value.Value{v}, At: onward}); err != nil {
			return
		}
	}
	d := newDocument(v, at)
	switch t := d.whole(); {
	case boot.Form == schema.UserData:
		t.checkUserData()
	case subtype.HasUnknown():
	default:
		t.doubtful = true
		t.checkPart("text/" + subtype.Text())
	}
	d.checkPlaceholders()
	in.found = append(in.found, d.found...)
}

func (in *inspection) checkSize(v value.Value, limit int) {
	size := 0
	var largest value.Span
	for _, span := range v.Spans() {
		if span.Unknown {
			continue
		}
		if size += len(span.Text); len(span.Text) > len(largest.Text) && !span.Secret {
			largest = span
		}
	}
	if limit == 0 || size <= limit {
		return
	}
	least := ""
	if v.HasUnknown() {
		least = "at least "
	}
	d := in.found.Errorf(diag.BootSize, in.node.Range, "the boot data is %s%d bytes, and the cloud takes at most %d", least, size, limit).
		WithHint("compress large files in it with gzip_base64, or let the server download them")
	if largest.Origin.Range.IsValid() {
		d.WithRelated(locate(largest, 0, 0), "its largest piece, of %d bytes, starts here", len(largest.Text))
	}
	hideSecrets(d, v)
}

// isNew reports whether v is worth reading after those that have been read.
func (in *inspection) isNew(boot *schema.Boot, v value.Value) bool {
	var shape, wording maphash.Hash
	shape.SetSeed(in.seed)
	wording.SetSeed(in.seed)
	maphash.WriteComparable(&shape, boot)
	maphash.WriteComparable(&shape, in.node.Range)
	for item := range v.Walk() {
		maphash.WriteComparable(&shape, [2]int{int(item.Kind()), item.Len()})
		maphash.WriteComparable(&wording, item.Float())
		for _, key := range item.Keys() {
			maphash.WriteComparable(&shape, key)
		}
		for _, span := range item.Spans() {
			if span.Unknown {
				span.Text = ""
			} else if isPlainWord(span.Text) {
				maphash.WriteComparable(&wording, span.Text)
				span.Text = ""
			}
			maphash.WriteComparable(&shape, span)
		}
	}
	read := in.variants[shape.Sum64()]
	if len(read) == maxVariants || slices.Contains(read, wording.Sum64()) {
		return false
	}
	in.variants[shape.Sum64()] = append(read, wording.Sum64())
	return true
}

// isPlainWord reports whether s is a name, a number or an address.
func isPlainWord(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return !isAlphanumeric(r) && !strings.ContainsRune("_-./:@=+", r) })
}

func isAlphanumeric(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9'
}
