package postgres

import (
	"strings"
	"testing"
)

// Nothing here connects.
func TestNoPartOfAPasswordIsShown(t *testing.T) {
	for _, password := range []string{
		"qzx-wvk", "qzx@wvk", "qzx/wvk", "qzx?wvk", "qzx#wvk", "qzx:wvk", "qzx%wvk", "qzx wvk", "qzx&wvk=1", "qzx,wvk", "qzx[wvk", "qzx\nwvk", "qzx%00wvk",
	} {
		for _, form := range []string{
			"postgres://me:*@127.0.0.1:1/db", "postgres://me:*@127.0.0.1:port/db", "postgresql://me:*@127.0.0.1:1/db?sslmode=maybe",
			"postgres://127.0.0.1:1/db?password=*", "postgres://127.0.0.1:1/db?pasword=*", "postgres://me:*@[::1/db",
			"postgres://127.0.0.1:1/db&password=*", "postgres://127.0.0.1:1/db password=*", "postgres://127.0.0.1:1?dbname=db?password=*",
			"postgres://127.0.0.1:1?user=me;password=*", "postgres://127.0.0.1&password=*", "postgres://127.0.0.1:1/db&pasword=*",
		} {
			url := strings.Replace(form, "*", password, 1)
			var shown string
			if store, err := New(url); err != nil {
				shown = err.Error()
			} else {
				shown = store.String() + store.config.User // which the server repeats
			}
			if strings.Contains(shown, "qzx") || strings.Contains(shown, "wvk") {
				t.Errorf("%q gives: %s", url, shown)
			}
		}
	}
}

func TestURLIsReadAsByPsql(t *testing.T) {
	t.Setenv("PGPASSWORD", "ambient")
	for url, password := range map[string]string{
		"postgres://me:a%40b%2F@127.0.0.1:1/db":            "a@b/",
		"postgresql://me@127.0.0.1:1/db":                   "ambient",
		"postgres:///db?host=127.0.0.1&port=1&password=pw": "pw",
	} {
		store, err := New(url)
		if err != nil {
			t.Fatal(err)
		}
		if store.config.Password != password || store.String() != "postgres://127.0.0.1:1/db" {
			t.Errorf("%s is %s with the password %q", url, store, store.config.Password)
		}
	}
}

// Releases that disagreed on this could hold one stack at once.
func TestLockIDIsFixed(t *testing.T) {
	if got := lockID("demo"); got != "-8860366247784295509" {
		t.Errorf("got %s", got)
	}
}
