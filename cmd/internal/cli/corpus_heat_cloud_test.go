//go:build cloud

package cli

import (
	"bytes"
	"context"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

var heatAPI = openstack.API{Type: "orchestration", Name: "Heat", Version: "v1"}

// withHeat has the cloud's Heat create the template, and deletes the stack after use.
func (c *testCloud) withHeat(t *testing.T, p *publicTemplate, name string, use func([]declared)) {
	files, params := value.Map(), value.Map()
	template := readWithFiles(t, filepath.Join(p.root, p.File), &files)
	for _, path := range p.Env {
		text := readWithFiles(t, path, &files)
		files = files.With(path, text)
	}
	for name, v := range p.params {
		params = params.With(name, value.String(typed(v)))
	}
	// Heat lets an environment file override the request's own parameters, so these are one more.
	const given = "params.yaml"
	files = files.With(given, value.String(string(openstack.Wrap("parameters", params).JSON())))
	id := c.do(t, heatAPI, rest.Call{
		Method: http.MethodPost, Path: []string{"stacks"}, Reply: "stack",
		Body: openstack.Wrap("stack_name", value.String(name)).With("template", template).With("files", files).
			With("environment_files", value.Strings(append(slices.Clip(p.Env), given))).With("timeout_mins", value.Int(10)),
	}).Get("id").Text()
	stack := []string{"stacks", name, id}
	defer func() {
		c.do(t, heatAPI, rest.Call{Method: http.MethodDelete, Path: stack})
		c.awaitHeat(t, stack, "DELETE")
	}()
	c.awaitHeat(t, stack, "CREATE")
	use(c.heatResources(t, stack, "", false))
}

// readWithFiles returns a template or an environment, and adds the files that it names to files.
func readWithFiles(t *testing.T, path string, files *value.Value) value.Value {
	text, err := os.ReadFile(path)
	fatalIf(t, err)
	text = bytes.TrimSpace(text) // as Heat's client does, which shows in a script at the very end
	var root yaml.Node
	fatalIf(t, yaml.Unmarshal(text, &root))
	edited := false
	var walk func(*yaml.Node)
	walk = func(n *yaml.Node) {
		for i, child := range n.Content {
			walk(child)
			if n.Kind != yaml.MappingNode || i%2 == 0 || child.Kind != yaml.ScalarNode {
				continue
			}
			named := child.Value
			if !filepath.IsAbs(named) {
				named = filepath.Join(filepath.Dir(path), named)
			}
			switch key := n.Content[i-1].Value; {
			case key == "type" && child.Value == "OS::Nova::Server":
				edited = sendRaw(n) || edited
			case key == "get_file":
				content, err := os.ReadFile(named)
				fatalIf(t, err)
				*files = files.With(child.Value, value.String(string(content)))
			case (key == "type" || strings.Contains(key, "::")) && slices.Contains([]string{".yaml", ".template"}, filepath.Ext(named)):
				nested := readWithFiles(t, named, files)
				*files = files.With(child.Value, nested)
			}
		}
	}
	if walk(&root); edited {
		text, err = yaml.Marshal(&root)
		fatalIf(t, err)
	}
	return value.String(string(text))
}

// sendRaw gives a server the format RAW, which is how stackc sends all three, and reports whether
// it had another. For those Heat needs its CloudFormation API, which the test cloud lacks.
func sendRaw(server *yaml.Node) bool {
	under := func(mapping *yaml.Node, key string) *yaml.Node {
		for i := 0; i < len(mapping.Content); i += 2 {
			if mapping.Content[i].Value == key {
				return mapping.Content[i+1]
			}
		}
		mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, &yaml.Node{})
		return mapping.Content[len(mapping.Content)-1]
	}
	format := under(under(server, "properties"), "user_data_format")
	was := format.Value
	*format = yaml.Node{Kind: yaml.ScalarNode, Value: "RAW"}
	return was != format.Value
}

func (c *testCloud) awaitHeat(t *testing.T, stack []string, action string) {
	for ; ; time.Sleep(500 * time.Millisecond) { // Heat's own time-out ends it
		shown, err := c.session.Do(context.Background(), heatAPI, rest.Call{
			What: "read the stack", Path: stack, Query: map[string][]string{"resolve_outputs": {"false"}}, Reply: "stack",
		})
		fatalIf(t, err)
		switch shown.Get("stack_status").Text() {
		case action + "_COMPLETE":
			return
		case action + "_FAILED":
			t.Fatalf("Heat: %s", shown.Get("stack_status_reason").Text())
		}
	}
}

// heatResources lists a stack and those nested in it, under stackc's addresses.
func (c *testCloud) heatResources(t *testing.T, stack []string, parent string, isGroup bool) (all []declared) {
	for _, r := range c.do(t, heatAPI, rest.Call{Path: append(slices.Clip(stack), "resources"), Reply: "resources"}).Items() {
		d := declared{Address: strings.TrimPrefix(parent+"."+r.Get("resource_name").Text(), "."), ID: r.Get("physical_resource_id").Text()}
		if isGroup {
			d.Address = parent + "[" + r.Get("resource_name").Text() + "]"
		}
		all = append(all, d)
		for _, link := range r.Get("links").Items() {
			if path := strings.Split(link.Get("href").Text(), "/"); link.Get("rel").Text() == "nested" {
				all = append(all, c.heatResources(t, path[len(path)-3:], d.Address, r.Get("resource_type").Text() == "OS::Heat::ResourceGroup")...)
			}
		}
	}
	return all
}
