# Draws what one-phrase.pig stored.
set terminal svg size 640,320 background "white"
set output "out/one-phrase.svg"
set xlabel "hour"
set ylabel "users"
set xrange [-0.5:23.5]
set yrange [0:*]
set boxwidth 0.8
set style fill solid
plot "out/one-phrase/part-r-00000" using 1:2 with boxes notitle
