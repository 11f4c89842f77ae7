// Command release checks that nothing of an earlier release is gone: an exported Go name, a flag, a JSON key,
// a rule id, a property, or the means to open a file that it stored.
//
// It compares the checkout with the records in testdata, so it needs no history. With -renew, it writes them.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
)

// records is the folder of the records, from the root of the checkout.
const records = "internal/testkit/release/testdata"

func main() {
	release := flag.String("renew", "", "record the release of this `name`, and check nothing")
	source := flag.String("tree", ".", "the `folder` with the source to check or record")
	flag.Parse()
	if err := run(*source, *release); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(source, release string) error {
	if _, err := os.Stat(records); err != nil {
		return fmt.Errorf("run it from the root of the checkout: %w", err)
	}
	folder, err := filepath.Abs(records)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "release")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	t, err := build(source, scratch)
	if err != nil {
		return err
	}
	if release != "" {
		return renew(t, folder, release)
	}
	return check(t, folder)
}

func check(t tree, folder string) error {
	return errors.Join(checkAPI(t, folder), checkNames(t, folder), checkStored(t, folder))
}

// renew replaces the API and the names, which hold all earlier ones, and adds to the stored files, which don't.
func renew(t tree, folder, release string) error {
	if err := recordStored(t, folder, release); err != nil {
		return err
	}
	return cmp.Or(recordAPI(t, folder), recordNames(t, folder))
}
