function sum(count) {
    let total = 0;
    for (let i = 0; i < count; i++) total += { i }.i;
    return total;
}
let caught;
try {
    null.x;
} catch (error) {
    caught = error.name;
}
JSON.stringify([sum(10), "a-b".replace(/(\w)-(\w)/, "$2-$1"), caught, new Uint8Array([3, 2]).sort()[0]]);
