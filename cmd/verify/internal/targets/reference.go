package targets

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/protocol"
)

// OpenReference returns the implementation that the target is judged against.
func (c *Choice) OpenReference(ctx context.Context) (protocol.Target, error) {
	if !adapter.IsURL(c.Reference) {
		process := adapter.NewProcess(ctx, c.Reference, c.Timeout)
		c.started = append(c.started, process)
		return process, nil
	}
	server, err := adapter.NewService(ctx, adapter.HTTPConfig{
		Addresses: []string{c.Reference}, Headers: c.ReferenceHeaders, Timeout: c.Timeout, NotApplied: c.NotApplied, Indeterminate: c.Indeterminate,
	})
	if err != nil {
		return nil, fmt.Errorf("--reference: %w", err)
	}
	c.started = append(c.started, server)
	return server, nil
}

// IsOwnReference reports whether the target and the reference are one server.
func (c *Choice) IsOwnReference() bool {
	return c.IsURL() && adapter.IsURL(c.Reference) && slices.ContainsFunc(c.Commands, func(address string) bool { return serverOf(address) == serverOf(c.Reference) })
}

// serverOf is the same for the usual spellings of one URL.
func serverOf(address string) string {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil {
		return address
	}
	host := strings.ToLower(u.Hostname())
	if ip := net.ParseIP(host); ip.Equal(net.IPv4(127, 0, 0, 1)) || ip.Equal(net.IPv6loopback) {
		host = "localhost"
	}
	port := cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	return net.JoinHostPort(host, port) + path.Join("/", u.Path)
}

// ReferenceArgs are the flags that choose the same reference again.
func (c *Choice) ReferenceArgs() []string {
	var args []string
	if c.Reference != "" {
		args = append(args, "--reference", c.Reference)
	}
	for range c.ReferenceHeaders {
		args = append(args, "--reference-header", "…") // for the user to fill in
	}
	return args
}
