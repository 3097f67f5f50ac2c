package adopt

import (
	"encoding/base64"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/environment"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/compiler/yamldoc"
)

// comparison holds the user's own files against those that Heat runs. Comments, layout,
// the order of keys, descriptions and where a file lies make no difference.
type comparison struct {
	read  source.ReadFunc
	files value.Value
	// done has each path that has been compared, with what.
	done     map[[2]string]bool
	problems diag.List
}

// differs quotes neither side, since a default may be secret.
func (c *comparison) differs(at source.Range, format string, args ...any) {
	c.problems.Errorf(diag.NotPorted, at, format, args...).
		WithHint("name the version that the stack was last updated with, or leave out --template")
}

func (c *comparison) template(path string, theirs value.Value) {
	data, err := c.read(path)
	if err != nil {
		c.problems.Errorf(diag.UnreadableFile, source.Range{}, "cannot read %s: %v", path, err)
		return
	}
	file, problem := diag.Decode(path, data)
	if problem != nil {
		c.problems.Add(problem)
		return
	}
	document, problems := yamldoc.ParseTemplate(file)
	if problems.HasErrors() {
		c.problems = append(c.problems, problems...)
		return
	}
	if document.Root.Kind() != value.MapKind {
		c.differs(source.Range{}, "%s is not a template", path)
		return
	}
	c.node(path, nil, document.Root, theirs)
}

// isProse reports whether a key, under the keys of within, is only for people to read.
func isProse(within []string, key string) bool {
	isText := slices.Contains([]string{"description", "Description", "label", "Label"}, key)
	return len(within) == 0 && (isText || key == "parameter_groups") ||
		len(within) == 2 && isText && within[0] != "Mappings" && within[0] != "conditions"
}

func (c *comparison) node(path string, within []string, ours *yamldoc.Node, theirs value.Value) {
	switch {
	case ours.Kind() == value.MapKind && theirs.Kind() == value.MapKind:
		c.fields(path, within, ours, theirs)
	case ours.Kind() == value.ListKind && theirs.Kind() == value.ListKind && len(ours.Items) == theirs.Len():
		for i, item := range ours.Items {
			c.node(path, append(within, ""), item, theirs.Items()[i])
		}
	case !value.Equal(ours.Value(), theirs):
		c.differs(ours.At, "this differs from the template that Heat runs")
	}
}

func (c *comparison) fields(path string, within []string, ours *yamldoc.Node, theirs value.Value) {
	// Heat fills in an empty section.
	matters := func(key string, v value.Value) bool {
		return !isProse(within, key) && (len(within) > 0 || v.Kind() == value.StringKind || v.Len() > 0)
	}
	has := map[string]bool{}
	for _, field := range ours.Fields {
		other, shared := theirs.Lookup(field.Key)
		to, refers := referenceIn(field.Key, other)
		text, isText := field.Value.Text()
		_, sent := c.files.Lookup(to.name)
		switch has[field.Key] = true; {
		case len(within) != 1 && !matters(field.Key, other) && !matters(field.Key, field.Value.Value()):
		case !shared:
			c.differs(field.KeyAt, "the template that Heat runs has no %s here", field.Key)
		case refers && sent && isText:
			c.file(environment.Locate(filepath.Dir(path), environment.LocalPath(text)), to, field.Value.At)
		default:
			c.node(path, append(within, field.Key), field.Value, other)
		}
	}
	for key, v := range theirs.All() {
		if !has[key] && matters(key, v) {
			c.differs(ours.At, "the template that Heat runs also has %s here", key)
		}
	}
}

func (c *comparison) file(path string, to reference, at source.Range) {
	if c.done[[2]string{path, to.name}] {
		return
	}
	c.done[[2]string{path, to.name}] = true
	if environment.IsURL(path) {
		c.problems.Errorf(diag.RemoteFile, at, "stackc fetches nothing, so it cannot read %s", path).
			WithHint("save a copy and name that, or leave out --template to use Heat's copy")
		return
	}
	if to.isTemplate {
		theirs, err := parse(to.name, c.files.Get(to.name))
		if err != nil {
			c.problems.Errorf(diag.BadTemplate, at, "%v", err)
			return
		}
		c.template(path, theirs)
		return
	}
	data, err := c.read(path)
	text := string(data)
	if !utf8.Valid(data) {
		text = base64.StdEncoding.EncodeToString(data)
	}
	if err != nil {
		c.problems.Errorf(diag.UnreadableFile, at, "cannot read %s: %v", path, err)
	} else if text != c.files.Get(to.name).Text() {
		c.differs(at, "%s differs from the file that Heat has, if only in its line ends", path)
	}
}
