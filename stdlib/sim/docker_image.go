package sim

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

type dockerImage struct {
	ID          string `json:"Id"`
	RepoTags    []string
	RepoDigests []string
}

const manifestType = "application/vnd.docker.distribution.manifest.v2+json"

// Push gives a name another image in its registry.
func (d *Docker) Push(name string) error {
	return d.cloud.change(func() { d.builds.put(shortName(name), new(max(d.build(name), 0)+1)) })
}

// Withdraw takes a name out of its registry.
func (d *Docker) Withdraw(name string) error {
	return d.cloud.change(func() { d.builds.put(shortName(name), new(-1)) })
}

func (d *Docker) build(name string) int {
	if build := d.builds.get(shortName(name)); build != nil {
		return *build
	}
	return 0
}

// shortName spells a name as an engine shows it.
func shortName(name string) string {
	name = strings.TrimPrefix(name, "registry-1.")
	name = strings.TrimPrefix(strings.TrimPrefix(name, "docker.io/"), "library/")
	if _, digest, pinned := strings.Cut(name, "@"); pinned {
		return repositoryOf(name) + "@" + digest
	}
	if repositoryOf(name) == name {
		return name + ":latest"
	}
	return name
}

func repositoryOf(name string) string {
	name, _, _ = strings.Cut(name, "@")
	if colon := strings.LastIndex(name, ":"); colon > strings.LastIndex(name, "/") {
		return name[:colon]
	}
	return name
}

func joinName(repository, tagOrDigest string) string {
	if strings.Contains(tagOrDigest, ":") {
		return shortName(repository + "@" + tagOrDigest)
	}
	return shortName(repository + ":" + tagOrDigest)
}

// digestOf returns what the registry has under a name.
func (d *Docker) digestOf(name string) (string, *problem) {
	if d.build(name) < 0 {
		return "", notFound("manifest for %s not found: manifest unknown: manifest unknown", name)
	}
	if _, digest, pinned := strings.Cut(name, "@"); pinned {
		return digest, nil
	}
	return sha256Of(fmt.Sprint(shortName(name), " ", d.build(name))), nil
}

func (c *dockerCall) manifest(r *http.Request) (reply, *problem) {
	repository, tag, found := strings.Cut(strings.TrimPrefix(r.URL.Path, "/v2"), "/manifests/")
	if !found || r.Method != http.MethodHead {
		return reply{}, notFound("page not found")
	}
	digest, refusal := c.digestOf(joinName(r.Host+repository, tag))
	c.header.Set("Docker-Content-Digest", digest)
	c.header.Set("Content-Type", manifestType)
	return reply{http.StatusOK, []byte("{}")}, refusal
}

func (c *dockerCall) distribution(name string) (reply, *problem) {
	digest, refusal := c.digestOf(name)
	return reply{http.StatusOK, object{"Descriptor": object{"mediaType": manifestType, "digest": digest}}}, refusal
}

func (e *dockerEngine) image(name string) (*dockerImage, *problem) {
	for _, image := range e.Images {
		if image.ID == name || image.ID == "sha256:"+name || slices.Contains(slices.Concat(image.RepoTags, image.RepoDigests), shortName(name)) {
			return image, nil
		}
	}
	return nil, notFound("No such image: %s", name)
}

func (c *dockerCall) images(method, path string) (reply, *problem) {
	switch {
	case method == http.MethodPost && path == "create":
		return c.pull(joinName(c.query.Get("fromImage"), c.query.Get("tag")))
	case method == http.MethodGet && path == "json":
		return ok(append([]*dockerImage{}, c.engine.Images...))
	case method == http.MethodGet:
		image, refusal := c.engine.image(strings.TrimSuffix(path, "/json"))
		return reply{http.StatusOK, image}, refusal
	case method == http.MethodDelete:
		return c.removeImage(path)
	case method == http.MethodPost && strings.HasSuffix(path, "/tag"):
		image, refusal := c.engine.image(strings.TrimSuffix(path, "/tag"))
		if refusal == nil {
			c.engine.tag(image, joinName(c.query.Get("repo"), c.query.Get("tag")))
		}
		return reply{status: http.StatusCreated}, refusal
	}
	return reply{}, notFound("page not found")
}

func without(names []string, name string) []string {
	return slices.DeleteFunc(names, func(other string) bool { return other == name })
}

func (e *dockerEngine) tag(image *dockerImage, name string) {
	for _, other := range e.Images {
		other.RepoTags = without(other.RepoTags, name)
	}
	image.RepoTags = append(image.RepoTags, name)
}

func (c *dockerCall) pull(name string) (reply, *problem) {
	digest, refusal := c.digestOf(name)
	if refusal != nil {
		return reply{}, refusal
	}
	image, _ := c.engine.image(sha256Of(digest))
	if image == nil {
		image = &dockerImage{ID: sha256Of(digest)}
		c.engine.Images = append(c.engine.Images, image)
	}
	pinned := repositoryOf(name) + "@" + digest
	if image.RepoDigests = append(without(image.RepoDigests, pinned), pinned); name != pinned {
		c.engine.tag(image, name)
	}
	return ok(object{"status": "Digest: " + digest})
}

// removeImage takes away a name, and with the last one the image.
func (c *dockerCall) removeImage(name string) (reply, *problem) {
	image, refusal := c.engine.image(name)
	if refusal != nil {
		return reply{}, refusal
	}
	byID, isTag := strings.HasSuffix(image.ID, name), slices.Contains(image.RepoTags, shortName(name))
	switch {
	case byID && len(image.RepoTags) > 1:
		return reply{}, conflict("conflict: unable to delete %s (must be forced) - image is referenced in multiple repositories", name)
	case isTag && len(image.RepoTags) > 1 || !byID && !isTag && len(image.RepoTags) > 0:
		image.RepoTags, image.RepoDigests = without(image.RepoTags, shortName(name)), without(image.RepoDigests, shortName(name))
		return ok([]object{{"Untagged": name}})
	}
	for _, user := range c.engine.Containers {
		if user.Image == image.ID {
			return reply{}, conflict("conflict: unable to remove %s (must force) - container %.12s is using it", name, user.ID)
		}
	}
	c.engine.Images = slices.DeleteFunc(c.engine.Images, func(other *dockerImage) bool { return other == image })
	return ok([]object{{"Deleted": image.ID}})
}
