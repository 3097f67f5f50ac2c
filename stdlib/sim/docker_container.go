package sim

import (
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

type dockerContainer struct {
	ID, Name, Image string
	Number          int
	// Config and HostConfig are as they were sent. The environment is left out, and never saved.
	Config, HostConfig map[string]json.RawMessage
	Asked              dockerRequest
	Status, Error      string
	ExitCode           int
	Output             string

	env   json.RawMessage
	files map[string]dockerFile
}

// dockerRequest is the part of a create that the engine acts on.
type dockerRequest struct {
	Image           string
	Cmd, Entrypoint []string
	Labels          map[string]string
	ExposedPorts    map[string]struct{}
	Volumes         map[string]struct{}
	HostConfig      struct {
		Binds          []string
		NetworkMode    string
		ReadonlyRootfs bool
		PortBindings   map[string][]dockerBinding
	}
}

type dockerBinding struct {
	HostIP   string `json:"HostIp"`
	HostPort string
}

func (e *dockerEngine) container(name string) *dockerContainer {
	for _, c := range e.Containers {
		if c.ID == name || c.Name == name {
			return c
		}
	}
	return nil
}

func (c *dockerCall) containers(method, path string) (reply, *problem) {
	switch method + " " + path {
	case "POST create":
		return c.createContainer()
	case "GET json":
		return c.listContainers()
	}
	name, action, _ := strings.Cut(path, "/")
	it := c.engine.container(name)
	if it == nil {
		return reply{}, notFound("No such container: %s", name)
	}
	switch method + " " + action {
	case "GET json":
		return ok(it.view())
	case "GET logs":
		return ok(append(binary.BigEndian.AppendUint32([]byte{1, 0, 0, 0}, uint32(len(it.Output))), it.Output...))
	case "PUT archive":
		return it.unpack(c.query.Get("path"), c.body)
	case "GET archive":
		return it.pack(c.query.Get("path"), c.header)
	case "POST start":
		return c.engine.start(it)
	case "POST stop":
		if it.Status != "running" {
			return reply{status: http.StatusNotModified}, nil
		}
		it.Status, it.ExitCode = "exited", 137
		return noContent()
	case "POST rename":
		if refusal := c.engine.checkName(c.query.Get("name")); refusal != nil {
			return reply{}, refusal
		}
		it.Name = c.query.Get("name")
		return noContent()
	case "POST update":
		var update struct{ RestartPolicy json.RawMessage }
		if err := json.Unmarshal(c.body, &update); err != nil {
			return reply{}, badRequest("%v", err)
		}
		it.HostConfig["RestartPolicy"] = update.RestartPolicy
		return ok(object{})
	case "DELETE ":
		if it.Status == "running" && c.query.Get("force") != "1" {
			return reply{}, conflict("You cannot remove a running container %s", it.ID)
		}
		c.engine.Containers = slices.DeleteFunc(c.engine.Containers, func(other *dockerContainer) bool { return other == it })
		return noContent()
	}
	return reply{}, notFound("page not found")
}

func (e *dockerEngine) checkName(name string) *problem {
	if holder := e.container(name); holder != nil {
		return conflict("Conflict. The container name %q is already in use by container %q.", "/"+name, holder.ID)
	}
	return nil
}

func (c *dockerCall) createContainer() (reply, *problem) {
	it := &dockerContainer{ID: strings.TrimPrefix(sha256Of(rand.Text()), "sha256:"), Status: "created"}
	err := cmp.Or(json.Unmarshal(c.body, &it.Asked), json.Unmarshal(c.body, &it.Config))
	if err = cmp.Or(err, json.Unmarshal(it.Config["HostConfig"], &it.HostConfig)); err != nil {
		return reply{}, badRequest("%v", err)
	}
	it.env = it.Config["Env"]
	delete(it.Config, "Env")
	delete(it.Config, "HostConfig")
	image, refusal := c.engine.image(it.Asked.Image)
	it.Name = cmp.Or(c.query.Get("name"), it.ID[:12])
	if refusal = cmp.Or(refusal, c.engine.checkName(it.Name)); refusal != nil {
		return reply{}, refusal
	}
	c.engine.Made++
	it.Image, it.Number = image.ID, c.engine.Made
	c.engine.Containers = append(c.engine.Containers, it)
	return reply{http.StatusCreated, object{"Id": it.ID}}, nil
}

func (c *dockerCall) listContainers() (reply, *problem) {
	var filters struct{ Label map[string]bool }
	if err := json.Unmarshal([]byte(cmp.Or(c.query.Get("filters"), "{}")), &filters); err != nil {
		return reply{}, badRequest("%v", err)
	}
	all := []object{}
	for _, it := range c.engine.Containers {
		matches := it.Status == "running" || c.query.Get("all") == "1"
		for label := range filters.Label {
			key, text, exact := strings.Cut(label, "=")
			has, present := it.Asked.Labels[key]
			matches = matches && present && (!exact || has == text)
		}
		if matches {
			all = append(all, object{"Id": it.ID, "Names": []string{"/" + it.Name}, "ImageID": it.Image, "Labels": it.Asked.Labels, "State": it.Status})
		}
	}
	return ok(all)
}

// start runs nothing. A container stays up, unless its command is true, false, echo or sh -c "exit N".
func (e *dockerEngine) start(it *dockerContainer) (reply, *problem) {
	if it.Status == "running" {
		return reply{status: http.StatusNotModified}, nil
	}
	for _, other := range e.Containers {
		if port, clash := it.clashWith(other); clash && other.Status == "running" {
			it.Error = "Bind for " + port + " failed: port is already allocated"
			return reply{}, refuse(http.StatusInternalServerError, "driver failed programming external connectivity on endpoint %s: %s", it.Name, it.Error)
		}
	}
	it.Status, it.Error, it.ExitCode = "exited", "", 0
	command := strings.Join(slices.Concat(it.Asked.Entrypoint, it.Asked.Cmd), " ")
	if words, isEcho := strings.CutPrefix(strings.TrimPrefix(command, "sh -c "), "echo "); isEcho {
		it.Output += words + "\n"
	} else if status, err := strconv.Atoi(strings.TrimPrefix(command, "sh -c exit ")); err == nil {
		it.ExitCode = status
	} else if command == "false" {
		it.ExitCode = 1
	} else if command != "true" {
		it.Status = "running"
	}
	return noContent()
}

func (it *dockerContainer) onBridge() bool {
	mode := it.Asked.HostConfig.NetworkMode
	return mode != "none" && mode != "host" && !strings.HasPrefix(mode, "container:")
}

// ports returns the bindings that it has while it runs.
func (it *dockerContainer) ports() map[string][]dockerBinding {
	ports := map[string][]dockerBinding{}
	if !it.onBridge() {
		return ports
	}
	for port := range it.Asked.ExposedPorts {
		ports[port] = nil
		for _, b := range it.Asked.HostConfig.PortBindings[port] {
			inner, _ := strconv.Atoi(strings.Split(port, "/")[0]) // any number will do
			chosen := strconv.Itoa(32768 + (it.Number*101+inner)%28000)
			ports[port] = append(ports[port], dockerBinding{cmp.Or(b.HostIP, "0.0.0.0"), cmp.Or(b.HostPort, chosen)})
		}
	}
	return ports
}

func (it *dockerContainer) clashWith(other *dockerContainer) (string, bool) {
	held := map[string][]string{}
	key := func(port string, b dockerBinding) string { return b.HostPort + strings.TrimLeft(port, "0123456789") }
	for port, bindings := range other.ports() {
		for _, b := range bindings {
			held[key(port, b)] = append(held[key(port, b)], b.HostIP)
		}
	}
	for port, bindings := range it.ports() {
		for _, b := range bindings {
			if slices.ContainsFunc(held[key(port, b)], func(ip string) bool { return ip == b.HostIP || ip == "0.0.0.0" || b.HostIP == "0.0.0.0" }) {
				return b.HostIP + ":" + b.HostPort, true
			}
		}
	}
	return "", false
}

func (it *dockerContainer) view() object {
	config := object{"Env": it.env}
	for key, v := range it.Config {
		config[key] = v
	}
	running := it.Status == "running"
	settings := object{"Ports": object{}, "Networks": object{}}
	if running && it.onBridge() {
		host := 2 + it.Number%65000
		settings = object{"Ports": it.ports(), "Networks": object{
			"bridge": object{"IPAddress": fmt.Sprintf("172.17.%d.%d", host/256, host%256), "Gateway": "172.17.0.1"},
		}}
	}
	return object{
		"Id": it.ID, "Name": "/" + it.Name, "Image": it.Image, "Config": config, "HostConfig": it.HostConfig, "NetworkSettings": settings,
		"State": object{"Status": it.Status, "Running": running, "ExitCode": it.ExitCode, "Error": it.Error},
	}
}
