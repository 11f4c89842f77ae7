package finite

// components is Tarjan's algorithm. It gives each node the number, from 1, of its strongly connected component.
func components(successors [][]uint32) []int {
	component, low := make([]int, len(successors)), make([]int, len(successors))
	var stack []uint32
	var visited int
	var visit func(v uint32)
	visit = func(v uint32) {
		visited++
		order := visited
		low[v] = order
		height := len(stack)
		stack = append(stack, v)
		for _, w := range successors[v] {
			if low[w] == 0 {
				visit(w)
			}
			if component[w] == 0 {
				low[v] = min(low[v], low[w])
			}
		}
		if low[v] == order {
			for _, w := range stack[height:] {
				component[w] = order
			}
			stack = stack[:height]
		}
	}
	for v := range successors {
		if low[v] == 0 {
			visit(uint32(v))
		}
	}
	return component
}
