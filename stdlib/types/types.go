// Package types holds the schema of every resource type that stackc knows.
package types

import (
	"embed"
	"io/fs"
	"sync"

	"github.com/stackc/stackc/compiler/schema"
)

//go:embed schemas/*.json
var files embed.FS

// Registry returns the built-in schemas.
var Registry = sync.OnceValue(func() *schema.Registry {
	schemas, _ := fs.Sub(files, "schemas") // fails only on a malformed name
	return schema.NewRegistry(schemas)
})
