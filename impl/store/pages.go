package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"os"
)

// bbolt trusts its file. A bad offset makes it fault, even in Tx.Check, where that
// cannot be recovered; a cycle makes it loop; and a bad meta page makes it drop the
// last commit in silence. This file rules those out, by reading bbolt's format 2.
// Its slices are cut to size, so a bad offset is an ordinary panic for recovering.

const (
	pageHeaderSize   = 16 // id:8 flags:2 count:2 overflow:4
	elementSize      = 16 // branch: pos:4 ksize:4 child:8; leaf: flags:4 pos:4 ksize:4 vsize:4
	bucketHeaderSize = 16 // root:8 sequence:8
	metaSize         = 56 // up to the checksum

	branchPage   = 0x01
	leafPage     = 0x02
	freelistPage = 0x10
	bucketEntry  = 0x01

	noFreelist = math.MaxUint64
)

func u16(b []byte, at uint64) uint64 { return uint64(binary.NativeEndian.Uint16(b[at:])) }
func u32(b []byte, at uint64) uint64 { return uint64(binary.NativeEndian.Uint32(b[at:])) }
func u64(b []byte, at uint64) uint64 { return binary.NativeEndian.Uint64(b[at:]) }

type pageChecker struct {
	file     *os.File
	pageSize uint64
	seen     []bool // for every page in use
}

type metaPage struct{ root, freelist, pages, txID uint64 }

func checkPages(path string, pageSize int) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	c := pageChecker{file: file, pageSize: uint64(pageSize)}
	meta, err := c.newestMeta()
	if err != nil {
		return err
	}
	if meta.pages > uint64(info.Size())/c.pageSize {
		return fmt.Errorf("it is truncated to %d bytes out of %d", info.Size(), meta.pages*c.pageSize)
	}
	c.seen = make([]bool, meta.pages)
	if err := c.checkFreelist(meta.freelist); err != nil {
		return err
	}
	return c.checkTree(meta.root)
}

func (c *pageChecker) read(id, pages uint64) ([]byte, error) {
	data := make([]byte, pages*c.pageSize)
	_, err := c.file.ReadAt(data, int64(id*c.pageSize))
	return data, err
}

func (c *pageChecker) newestMeta() (newest metaPage, err error) {
	for id := range uint64(2) {
		page, err := c.read(id, 1)
		if err != nil {
			return newest, err
		}
		meta, sum := page[pageHeaderSize:], fnv.New64a()
		sum.Write(meta[:metaSize])
		if sum.Sum64() != u64(meta, metaSize) {
			return newest, fmt.Errorf("meta page %d fails its checksum", id)
		}
		if txID := u64(meta, 48); txID >= newest.txID {
			newest = metaPage{root: u64(meta, 16), freelist: u64(meta, 32), pages: u64(meta, 40), txID: txID}
		}
	}
	return newest, nil
}

// claim notes the one use that a page may have.
func (c *pageChecker) claim(id uint64) error {
	if id < 2 || id >= uint64(len(c.seen)) || c.seen[id] {
		return fmt.Errorf("page %d is out of range or used twice", id)
	}
	c.seen[id] = true
	return nil
}

// load claims and reads a page, with the pages that it overflows into.
func (c *pageChecker) load(id uint64) ([]byte, error) {
	if err := c.claim(id); err != nil {
		return nil, err
	}
	page, err := c.read(id, 1)
	if err != nil {
		return nil, err
	}
	if u64(page, 0) != id {
		return nil, fmt.Errorf("page %d has a bad header", id)
	}
	overflow := u32(page, 12)
	if overflow == 0 {
		return page, nil
	}
	for i := range overflow {
		if err := c.claim(id + 1 + i); err != nil {
			return nil, err
		}
	}
	return c.read(id, 1+overflow)
}

func (c *pageChecker) checkFreelist(id uint64) error {
	if id == noFreelist {
		return nil
	}
	page, err := c.load(id)
	if err != nil {
		return err
	}
	if u16(page, 8) != freelistPage {
		return fmt.Errorf("page %d is not the list of free pages", id)
	}
	count, ids := u16(page, 10), page[pageHeaderSize:]
	if count == math.MaxUint16 { // a long list starts with its length
		count, ids = u64(ids, 0), ids[8:]
	}
	for i := range count {
		if err := c.claim(u64(ids, 8*i)); err != nil {
			return err
		}
	}
	return nil
}

func (c *pageChecker) checkTree(id uint64) error {
	page, err := c.load(id)
	if err != nil {
		return err
	}
	if u16(page, 8) != branchPage || u16(page, 10) == 0 {
		return c.checkLeaf(page)
	}
	for i := range u16(page, 10) {
		element := page[pageHeaderSize+i*elementSize:]
		if u32(element, 0)+u32(element, 4) > uint64(len(element)) {
			return fmt.Errorf("a key runs past the end of page %d", id)
		}
		if err := c.checkTree(u64(element, 8)); err != nil {
			return err
		}
	}
	return nil
}

func (c *pageChecker) checkLeaf(page []byte) error {
	if u16(page, 8) != leafPage {
		return errors.New("a page has the wrong type")
	}
	for i := range u16(page, 10) {
		element := page[pageHeaderSize+i*elementSize:]
		start := u32(element, 4) + u32(element, 8)
		end := start + u32(element, 12)
		if start < elementSize || end > uint64(len(element)) {
			return errors.New("a record lies outside its page")
		}
		if u32(element, 0)&bucketEntry != 0 {
			if err := c.checkBucket(element[start:end:end]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *pageChecker) checkBucket(bucket []byte) error {
	inline := bucket[bucketHeaderSize:] // a small bucket carries its only page
	if root := u64(bucket, 0); root != 0 {
		return c.checkTree(root)
	}
	return c.checkLeaf(inline)
}
