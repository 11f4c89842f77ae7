package report

import (
	"encoding/xml"
	"fmt"
	"time"

	"github.com/dealverify/dealverify/checker/conformance"
	"github.com/dealverify/dealverify/internal/describe"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

// junitFile has no count of skipped tests, which Jenkins' schema allows only on a suite.
type junitFile struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Skipped   int         `xml:"skipped,attr"`
	Time      string      `xml:"time,attr"`
	Timestamp string      `xml:"timestamp,attr"`
	Cases     []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitOutcome `xml:"failure"`
	Error   *junitOutcome `xml:"error"`
	Skipped *junitOutcome `xml:"skipped"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Details string `xml:",chardata"`
}

// JUnit returns the results as JUnit XML, with a test suite for each suite. A known difference is a skipped test.
func JUnit(r *conformance.Results) []byte {
	var file junitFile
	for _, group := range conformance.BySuite(r.Results) {
		suite, total := junitSuite{Name: group.Name, Timestamp: r.Started.Format(time.RFC3339)}, 0.0
		for _, result := range group.Results {
			c := newJUnitCase(result)
			suite.Cases, total = append(suite.Cases, c), total+result.Milliseconds
			suite.count(c)
			file.count(c)
			if c.Skipped != nil {
				suite.Skipped++
			}
		}
		suite.Time = junitSeconds(total)
		file.Suites = append(file.Suites, suite)
	}
	text, _ := xml.MarshalIndent(file, "", "  ") // plain structs
	return fmt.Appendf(nil, "%s%s\n", xml.Header, text)
}

func newJUnitCase(result conformance.Result) junitCase {
	c := junitCase{Name: describe.Printable(result.ID), Class: result.Suite, Time: junitSeconds(result.Milliseconds)}
	if result.Category != "" {
		c.Class += "." + describe.Printable(result.Category)
	}
	if result.Status == conformance.Pass {
		return c
	}
	switch outcome := (&junitOutcome{describe.Printable(caseRemark(result)), result.Explain()}); {
	case len(result.Known) > 0:
		c.Skipped = outcome
	case result.Status == conformance.Fail:
		c.Failure = outcome
	default:
		c.Error = outcome
	}
	return c
}

func (n *junitCounts) count(c junitCase) {
	switch n.Tests++; {
	case c.Failure != nil:
		n.Failures++
	case c.Error != nil:
		n.Errors++
	}
}

func junitSeconds(milliseconds float64) string { return fmt.Sprintf("%.3f", milliseconds/1000) }
