// Package release holds the scripts that make what is published, and their tests:
// dist builds the binaries and packages, and picture draws the README's run.
package release
