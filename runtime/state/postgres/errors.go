package postgres

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// The server's codes for the errors that have a remedy of their own.
const (
	undefinedTable        = "42P01"
	insufficientPrivilege = "42501"
	wrongPassword         = "28P01"
	unknownDatabase       = "3D000"
	readOnly              = "25006"
)

// refusal is an error of the server's, in its own words.
type refusal struct{ code, message string }

func (r *refusal) Error() string { return r.message }

func code(err error) string {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r.code
	}
	return ""
}

// reason returns the cause of an error of pgx's, without the layers around it.
func reason(err error) error {
	if server, ok := errors.AsType[*pgconn.PgError](err); ok {
		return &refusal{server.Code, server.Message}
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return fmt.Errorf("the host %s was not found", lookup.Name)
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("its certificate is not trusted (%s)", strings.TrimPrefix(certificate.Err.Error(), "x509: "))
	}
	if system, ok := errors.AsType[*os.SyscallError](err); ok {
		return system.Err
	}
	switch {
	case pgconn.Timeout(err) || errors.Is(err, context.DeadlineExceeded):
		return errors.New("it did not answer in time")
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed):
		return errors.New("the server hung up")
	}
	layers := strings.Split(err.Error(), ": ")
	return errors.New(layers[len(layers)-1])
}

// explain adds what to do to the reason.
func explain(err error) error {
	why := reason(err)
	var remedy string
	switch code(why) {
	case wrongPassword:
		remedy = "give the password in PGPASSWORD or ~/.pgpass"
	case unknownDatabase:
		remedy = "create it, and stackc makes its own tables"
	case insufficientPrivilege:
		remedy = "this user needs USAGE on the schema stackc and SELECT on its tables, and INSERT, UPDATE and DELETE to change a stack"
	case readOnly:
		remedy = "give the address of the primary server"
	case "":
		remedy = "check the URL's host, port and sslmode, and that the database is running"
	default:
		return why
	}
	return fmt.Errorf("%w; %s", why, remedy)
}
