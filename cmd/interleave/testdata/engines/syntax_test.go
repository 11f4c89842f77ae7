package engines

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/props"
	"github.com/dealverify/dealverify/protocol"
)

type (
	flag  bool
	queue chan int
	node  struct {
		sync.RWMutex
		n     int
		bits  uint8
		on    flag
		any   any
		next  *node
		grid  [2][2]int
		list  []int
		byKey map[string]*node
		count map[string]int
		less  func(a, b int) int
		text  strings.Builder
	}
	box[T any] struct{ items []T }
)

func (b *box[T]) add(items ...T) { b.items = append(b.items, items...) }

var global = &node{n: 1}

func pair() (int, string) { return 2, "b" }

func drain(c queue) (sum int) {
	for {
		select {
		case n, open := <-c:
			if !open {
				return sum
			}
			sum += n
		}
	}
}

// everyConstruct must give the same text as it is written, rewritten, and under the scheduler.
func everyConstruct() string {
	x := &node{byKey: map[string]*node{"a": {n: 5}}, count: map[string]int{}, next: &node{}}
	x.n, x.any = pair()
	x.n *= 1 + 2
	x.n -=
		global.n - 2
	x.bits = 1 << x.n
	x.bits &^= 1
	x.on = x.n > 0 && !(x.n > 9)
	x.any = x.n
	x.less = cmp.Compare
	(x.next).next = nil
	x.grid[1][x.n%2]++
	x.list = append(x.grid[1][:], 3)
	x.count["a"]++
	x.count[fmt.Sprint(x.n)] += len(x.grid)
	x.byKey["a"].n--
	_, found := x.byKey["b"]
	slices.SortFunc(x.list, x.less)
	for key := range x.count {
		delete(x.count, key+"x")
	}
	for x.next.n = range 3 {
	}
	unlock := x.Unlock
	x.Lock()
	unlock()
	var once sync.Once
	var group sync.WaitGroup
	group.Add(1)
	once.Do(group.Done)
	once.Do(group.Done)
	group.Wait()
	var b box[string]
	b.add("p", "q")
	c, results := make(queue, 3), make(chan any, 1)
	for c <- 1; len(c) < cap(c); c <- 2 {
	}
	results <- <-c
Choice:
	select {
	case x.any = <-results:
		break Choice
	default:
		panic("nothing came")
	}
	close(c)
	for range c {
		break
	}
	switch v := x.any.(type) {
	case int:
		x.text.WriteString(fmt.Sprint(v))
	}
	_, _, line, _ := runtime.Caller(0)
	return fmt.Sprint(x.n, x.bits, x.on, x.grid, x.list, x.count, x.byKey["a"].n, found, x.next.n, b.items, drain(c), x.text.Len(), line)
}

func TestSyntax(t *testing.T) {
	const want = "7 128 true [[0 0] [0 1]] [0 1 3] map[7:2 a:1] 4 false 2 [p q] 2 1 110"
	check := func(protocol.Message) {
		if got := everyConstruct(); got != want {
			panic(got)
		}
	}
	check(nil)
	props.Concurrent(t, func(world protocol.Init) *engine { return &engine{model.New(world), locked(check)} })
}
