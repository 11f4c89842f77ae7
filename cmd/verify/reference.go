package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"path"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// referenceFlags choose the implementation that a target is judged against, in place of the model.
type referenceFlags struct {
	command string // or a URL
	headers []string
}

func (f *referenceFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.command, "reference", "", "judge --target against the implementation that this `command` runs, or this URL, which Init wipes")
	cmd.Flags().StringArrayVar(&f.headers, "reference-header", nil, "send this `'Name: value'` to a URL reference; no output repeats it")
}

// open returns the reference, or nil if there is none. It is closed with the target.
func (f *referenceFlags) open(cmd *cobra.Command, target *targetFlags) (protocol.Target, error) {
	if len(f.headers) > 0 && !adapter.IsURL(f.command) {
		return nil, errors.New("--reference-header needs a --reference that is a URL")
	}
	if !cmd.Flags().Changed("reference") {
		return nil, nil
	}
	if err := f.validate(cmd, target); err != nil {
		return nil, err
	}
	target.against = f.command
	if !adapter.IsURL(f.command) {
		process := adapter.NewProcess(cmd.Context(), f.command, target.timeout)
		target.started = append(target.started, process)
		return process, nil
	}
	server, err := adapter.NewHTTP(cmd.Context(), f.command, f.headers, target.timeout)
	if err != nil {
		return nil, fmt.Errorf("--reference: %w", err)
	}
	target.started = append(target.started, server)
	return server, nil
}

func (f *referenceFlags) validate(cmd *cobra.Command, target *targetFlags) error {
	switch {
	case f.command == "":
		return errors.New("--reference is empty") // as from an unset variable
	case !target.given():
		return errors.New("--reference needs a --target to compare with it")
	case target.server != nil && adapter.IsURL(f.command) && serverOf(target.command) == serverOf(f.command):
		return errors.New("--target and --reference are the same server, which can only agree with itself")
	}
	if flag := modelFlagGiven(cmd); flag != "" {
		return fmt.Errorf("--reference takes no --%s: only the reference's replies are expected, and no rule or property is checked", flag)
	}
	return nil
}

// modelFlagGiven returns a flag that has a meaning only when the model or the properties judge, or "".
func modelFlagGiven(cmd *cobra.Command) string {
	for _, name := range []string{"known", "property", "properties", "properties-only"} {
		if cmd.Flags().Changed(name) {
			return name
		}
	}
	return ""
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

// args are the flags that choose the same reference again.
func (f *referenceFlags) args() []string {
	var args []string
	if f.command != "" {
		args = append(args, "--reference", f.command)
	}
	for range f.headers {
		args = append(args, "--reference-header", "…") // for the user to fill in
	}
	return args
}

// refuseMisjudging is the error for a transcript that the flags and a reference, given or recorded, can't judge together.
func (c *traceCommand) refuseMisjudging(cmd *cobra.Command, t traces.Transcript) error {
	given, recorded := c.reference.command != "", t.HasReference()
	switch {
	case t.Concurrent() && (given || recorded):
		return fmt.Errorf("%s holds a concurrent history, which can't be judged against a reference: two right runs may differ", c.name())
	case recorded && !given && cmd.Name() == "shrink":
		return fmt.Errorf("%s was judged against a reference; shrinking must run that too, so give --reference", c.name())
	case recorded && modelFlagGiven(cmd) != "":
		return fmt.Errorf("%s is judged against the reference's replies that it holds, so it takes no --%s", c.name(), modelFlagGiven(cmd))
	}
	return nil
}

// recordedReference is what a report adds to whose replies were judged, if a trace holds those that they are judged by.
func (c *traceCommand) recordedReference(t traces.Transcript) string {
	if c.reference.command == "" && t.HasReference() {
		return ", against the reference's recorded replies"
	}
	return ""
}
