// Longer jobs, one to an export, that lean on the collector, on casts and on virtual calls.
@file:OptIn(kotlin.wasm.ExperimentalWasmInterop::class)

import kotlin.random.Random
import kotlin.wasm.WasmExport

// Kotlin's text library: regular expressions, splitting, building and parsing.
@WasmExport
fun text(rounds: Int): Int {
    val random = Random(1)
    val entry = Regex("""(\w+)=(\d+)\.(\d+)""")
    return (1..rounds).sumOf {
        val page = List(5000) { "key${random.nextInt(300).toString(36)}=${random.nextInt(9999)}.${random.nextInt(99)}" }
            .joinToString(" ")
        val sums = entry.findAll(page).groupBy({ it.groupValues[1] }, { it.groupValues[2].toInt() })
        sums.mapValues { it.value.sum() }.toList().sortedBy { it.first }.hashCode() +
            page.uppercase().split(' ').map { it.reversed() }.toSet().size
    }
}

data class Key(val region: Int, val name: String)

// Kotlin's hash maps, as a large cache: old objects keep getting young ones stored into them.
@WasmExport
fun cache(rounds: Int): Int {
    val random = Random(2)
    val entries = HashMap<Key, MutableList<Long>>()
    val ages = ArrayDeque<Key>()
    repeat(rounds * 100_000) { turn ->
        val key = Key(random.nextInt(600) * 100_003, "n" + random.nextInt(1000))
        entries.getOrPut(key) { ages.addLast(key); mutableListOf() }.add(turn.toLong())
        if (ages.size > 200_000) entries.remove(ages.removeFirst())
    }
    return entries.values.sumOf { it.sum() }.hashCode()
}

class Tree(val key: Int, val priority: Int, val low: Tree?, val high: Tree?)

fun insert(tree: Tree?, key: Int, priority: Int): Tree {
    if (tree == null) return Tree(key, priority, null, null)
    if (key == tree.key) return tree
    if (key < tree.key) {
        val low = insert(tree.low, key, priority)
        return if (low.priority <= tree.priority) Tree(tree.key, tree.priority, low, tree.high)
        else Tree(low.key, low.priority, low.low, Tree(tree.key, tree.priority, low.high, tree.high))
    }
    val high = insert(tree.high, key, priority)
    return if (high.priority <= tree.priority) Tree(tree.key, tree.priority, tree.low, high)
    else Tree(high.key, high.priority, Tree(tree.key, tree.priority, tree.low, high.low), high.high)
}

fun height(tree: Tree?): Int = if (tree == null) 0 else 1 + maxOf(height(tree.low), height(tree.high))

// A persistent search tree: each insertion copies a path, and most copies die young.
@WasmExport
fun trees(rounds: Int): Int {
    val random = Random(3)
    return (1..rounds).sumOf {
        var tree: Tree? = null
        repeat(100_000) { tree = insert(tree, random.nextInt(), random.nextInt()) }
        height(tree)
    }
}

class Scope(val value: Any, val outer: Scope?)
class Closure(val body: Term, val scope: Scope?)
interface Term { fun evaluate(scope: Scope?): Any }
class Constant(val value: Any) : Term { override fun evaluate(scope: Scope?) = value }
class Lambda(val body: Term) : Term { override fun evaluate(scope: Scope?) = Closure(body, scope) }
class Variable(val depth: Int) : Term {
    override fun evaluate(scope: Scope?) = (1..depth).fold(scope!!) { inner, _ -> inner.outer!! }.value
}
class Operation(val apply: (Long, Long) -> Any, val left: Term, val right: Term) : Term {
    override fun evaluate(scope: Scope?) = apply(left.evaluate(scope) as Long, right.evaluate(scope) as Long)
}
class Choice(val test: Term, val yes: Term, val no: Term) : Term {
    override fun evaluate(scope: Scope?) = (if (test.evaluate(scope) as Boolean) yes else no).evaluate(scope)
}
class Call(val callee: Term, val argument: Term) : Term {
    override fun evaluate(scope: Scope?): Any {
        val closure = callee.evaluate(scope) as Closure
        return closure.body.evaluate(Scope(argument.evaluate(scope), closure.scope))
    }
}

// An interpreter of trees with boxed values: interface calls, lambdas and casts.
@WasmExport
fun interpreter(n: Int): Int {
    fun recurse(step: Long) = Call(Call(Variable(1), Variable(1)), Operation(Long::minus, Variable(0), Constant(step)))
    val fibonacci = Lambda(Lambda(Choice(Operation({ a, b -> a < b }, Variable(0), Constant(2L)), Variable(0),
                                         Operation(Long::plus, recurse(1), recurse(2)))))
    return (Call(Call(fibonacci, fibonacci), Constant(n.toLong())).evaluate(null) as Long).toInt()
}

// Coroutines, through Kotlin's lazy sequences.
@WasmExport
fun sequences(rounds: Int): Int {
    fun walk(depth: Int, from: Int): Sequence<Int> = sequence {
        if (depth == 0) yield(from) else { yieldAll(walk(depth - 1, 2 * from)); yieldAll(walk(depth - 1, 2 * from + 1)) }
    }
    return (1..rounds).sumOf { walk(14, it).filter { n -> n % 3 != 0 }.windowed(4, 2).map { w -> w.sum() }.sum() }
}
