//go:build linux

package main

import (
	"context"
	"encoding/json"
	"net/url"
	"strings"
	"time"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/config"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// client makes bare calls to the cloud, for the peers that are not programs.
type client struct{ *openstack.Session }

// object is a request's body.
type object = map[string]any

func (b *bench) logIn() client {
	env := b.cloudEnv()
	getenv := func(name string) string {
		for _, pair := range env {
			if text, ok := strings.CutPrefix(pair, name+"="); ok {
				return text
			}
		}
		return ""
	}
	return client{must(openstack.Open(context.Background(), must(config.Load(config.Selection{Getenv: getenv})), nil, "bench", nil))}
}

// call returns the whole reply, if the method has one.
func (c client) call(api openstack.API, method, path string, body object) value.Value {
	address := must(url.Parse(path))
	call := rest.Call{What: method + " " + path, Method: method, Path: strings.Split(address.Path, "/"), Query: address.Query()}
	if method == "GET" || method == "POST" {
		call.Reply = rest.Whole
	}
	if body != nil {
		call.Body = must(value.ParseJSON(must(json.Marshal(body))))
	}
	return must(c.Do(context.Background(), api, call))
}

// poll asks until done, with a quarter of a second between an answer and the next question.
func poll(done func() bool) {
	for !done() {
		time.Sleep(250 * time.Millisecond)
	}
}
