// A hot loop, after its guesses about a method have failed thirty times. In the control they hold.
class Base { weight(i) { return i & 7; } }
class Item extends Base {}
var item = new Item(), sum = 0;
function total(n) { var s = 0; for (var i = 0; i < n; i++) s = s + item.weight(i) | 0; return s; }
for (var round = 0; round < 30; round++) {
  for (var j = 0; j < 4000; j++) total(1000);
  if (CONTROL) continue;
  Item.prototype.weight = function () { return 0; };
  delete Item.prototype.weight;
}
for (j = 0; j < 300; j++) sum += total(1e6);
print(sum);
