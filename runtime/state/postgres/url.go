package postgres

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const defaultConnectTimeout = 10 * time.Second

// settings are what a URL may hold. Any other would be sent to the server, which
// repeats what it does not know, and may be the tail of a password with an & in it.
const settings = "host port dbname user password passfile service connect_timeout application_name options " +
	"target_session_attrs channel_binding require_auth sslmode sslrootcert sslcert sslkey sslpassword sslsni sslnegotiation"

// IsURL reports whether text names a PostgreSQL database.
func IsURL(text string) bool {
	return strings.HasPrefix(text, "postgres://") || strings.HasPrefix(text, "postgresql://")
}

// parseURL never quotes the URL: in a malformed one, any part may be the password.
func parseURL(url string) (*pgconn.Config, error) {
	const form = "the form is postgres://USER@HOST:PORT/DATABASE?sslmode=verify-full, with the password in PGPASSWORD or ~/.pgpass"
	_, rest, _ := strings.Cut(url, "://")
	if at := strings.LastIndex(rest, "@"); at >= 0 && strings.ContainsAny(rest[:at], "@/?") {
		// Part of the password would be taken for the host or the database, and shown as that.
		return nil, errors.New("the database's URL has an @, / or ? before its last @; inside a name or a password, write them as %40, %2F and %3F")
	}
	config, err := pgconn.ParseConfigWithOptions(url, pgconn.ParseConfigOptions{ConnStringAllowedKeys: strings.Fields(settings)})
	if unreadable, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot read %s, which the database's settings name: %w", unreadable.Path, unreadable.Err)
	}
	if err != nil {
		return nil, errors.New("the database's URL, or a PG variable, is malformed or has a setting that is not known; " + form)
	}
	if strings.Contains(config.Host+config.Database+config.User, "=") {
		// These are shown, by the server too, and what has slipped into one may be the password.
		return nil, errors.New("the database's URL has a setting in its host, user or database; settings follow a ? and are joined by &")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, defaultConnectTimeout)
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "stackc")
	config.RuntimeParams["client_encoding"] = "UTF8"
	return config, nil
}

func address(config *pgconn.Config) string {
	return "postgres://" + net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port))) + "/" + cmp.Or(config.Database, config.User)
}
