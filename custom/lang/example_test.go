package lang_test

import (
	"fmt"

	"github.com/dealverify/dealverify/custom/lang"
)

func ExampleCompile() {
	_, err := lang.Compile(`reply.error.cod == "duplicate"`)
	fmt.Println(err)
	// Output:
	// line 1, column 13: error has no field "cod"; its fields are kind, code
	//  | reply.error.cod == "duplicate"
	//  | ............^
}
