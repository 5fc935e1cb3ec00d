// A pattern that ends in $, tried on a long subject. The control has a short one.
var subject = "lorem ipsum ".repeat(CONTROL ? 1 : 50000) + ".", found = 0;
for (var i = 0; i < 3000; i++) if (/\s$/.test(subject)) found++;
print(found);
