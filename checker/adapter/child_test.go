package adapter_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/protocol"
)

// TestMain lets the test binary be the target, so that the tests have real child processes.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "target" {
		actAsTarget(os.Args[2])
		os.Exit(9) // a race build lingers on exit 0
	}
	os.Exit(m.Run())
}

// actAsTarget answers Init with the greeting, unless that is an order. It obeys
// each message's type, and otherwise answers with its process id and the message's n.
func actAsTarget(greeting string) {
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 1<<24)
	for lines.Scan() {
		m := sample.JSON(lines.Text())
		order, reply := m.Type(), fmt.Sprintf(`{"ok":true,"state":"Held","pid":%d,"n":%s}`, os.Getpid(), m.Get("n"))
		if order == protocol.TypeInit {
			order, reply = greeting, greeting
		}
		obey(order, reply, m)
	}
}

func obey(order, reply string, m protocol.Message) {
	switch order {
	case "crash":
		fmt.Fprint(os.Stderr, strings.Repeat("early\n", 5000), "last words\n")
		os.Exit(3)
	case "reply and crash":
		fmt.Println(reply)
		os.Exit(3)
	case "hang":
		time.Sleep(time.Hour)
	case "buffer":
	case "no newline":
		fmt.Print(reply)
		time.Sleep(time.Hour)
	case "close":
		os.Stdout.Close()
		time.Sleep(time.Hour)
	case "flood":
		for chunk := strings.Repeat("x", 1<<16); ; {
			fmt.Print(chunk)
		}
	case "twice":
		fmt.Println(reply + "\n" + reply)
	case "log":
		fmt.Println("DEBUG \x1b[2J\n" + reply)
	case "windows":
		fmt.Print("\uFEFF" + reply + "\r\n")
	case "spawn":
		// The grandchild holds the file open for as long as it lives.
		grandchild := exec.Command(os.Args[0], "target", "hang")
		grandchild.Stdin, grandchild.Stderr = strings.NewReader(`{"type":"Init"}`), os.Stderr
		grandchild.Stdout, _ = os.OpenFile(m.Get("file").Text(), os.O_WRONLY, 0)
		fmt.Printf("{\"ok\":%t}\n", grandchild.Start() == nil)
	default:
		fmt.Println(reply)
	}
}
