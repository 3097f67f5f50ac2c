package config

import (
	"crypto/tls"
	"crypto/x509"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/source"
)

// TLS returns how to check the cloud's certificates, and the client's own.
func (c *Config) TLS() (*tls.Config, error) {
	isOneOf := func(key string, words ...string) bool {
		return slices.Contains(words, strings.ToLower(c.Get(key).Text))
	}
	settings := &tls.Config{
		MinVersion:         tls.VersionTLS12,
		InsecureSkipVerify: isOneOf("verify", "false", "no", "off", "0") || isOneOf("insecure", "true", "yes", "on", "1"),
	}
	if authority := c.Get("cacert"); authority.Text != "" {
		certificates, err := c.readPEM(authority)
		if err != nil {
			return nil, err
		}
		if settings.RootCAs = x509.NewCertPool(); !settings.RootCAs.AppendCertsFromPEM(certificates) {
			return nil, authority.Errorf("%s, which %s names, has no certificate in it", authority.Text, authority.Name).
				WithHint("it must be in PEM form, which starts -----BEGIN CERTIFICATE-----")
		}
	}
	if c.Get("cert").Text == "" {
		return settings, nil
	}
	certificate, err := c.clientCertificate()
	settings.Certificates = []tls.Certificate{certificate}
	return settings, err
}

// clientCertificate takes the key from the certificate's file if it has none of its own.
func (c *Config) clientCertificate() (tls.Certificate, error) {
	setting := c.Get("cert")
	certificate, err := c.readPEM(setting)
	key := certificate
	if keyFile := c.Get("key"); err == nil && keyFile.Text != "" {
		key, err = c.readPEM(keyFile)
	}
	if err != nil {
		return tls.Certificate{}, err
	}
	pair, err := tls.X509KeyPair(certificate, key)
	if err != nil {
		return pair, setting.Errorf("%s and %s are not a certificate and its key", setting.Name, c.Get("key").Name).
			WithHint("both must be in PEM form, and the key must have no passphrase")
	}
	return pair, nil
}

func (c *Config) readPEM(setting Setting) ([]byte, error) {
	if strings.Contains(setting.Text, "-----BEGIN") {
		return nil, setting.Errorf("%s must be the path of a file, not its content", setting.Name).WithHint("save the text, and give the path")
	}
	path := setting.Text
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		path = filepath.Join(c.getenv("HOME"), rest)
	}
	data, err := source.ReadFile(path)
	if err != nil {
		return nil, setting.Errorf("cannot read %s, which %s names: %v", path, setting.Name, err).WithHint("correct the path")
	}
	file, err := source.Decode(path, data)
	if err != nil {
		return nil, setting.Errorf("%s, which %s names, is not text", path, setting.Name).WithHint("convert it to PEM form")
	}
	return []byte(file.Text), nil
}
