# Draws speed.svg from the figures in ../performance.md. Run `gnuplot speed.gp` in this folder.
# The columns are a label, a colour (0 for a heading), and two numbers whose ratio is latko's speed
# over the peer's.
$rows << END
"H100, against QUDA"                    0  NaN    NaN
"Wilson hop, double"                    1  248    203
"Wilson hop, single"                    1  100    83
"Wilson hop, half"                      1  68     63
"Clover Schur form, single"             1  351    278
"Möbius CG iteration, single"           1  2513   1964
"HISQ hop, single"                      1  188    186
"HISQ CG iteration, single"             1  466    382
"HISQ fat links, second level"          1  5740   1816
"Symanzik gauge force"                  1  2440   1341
"Clover propagator by multigrid"        1  1.55   0.94
"The set-up of that multigrid"          1  4.4    2.3
"H100, against DBCSR"          0  NaN    NaN
"Block multiply, blocks of 13"          2  10180  4038
"Block multiply, blocks of 23"          2  15510  8936
"Block multiply, blocks of 32"          2  17830  12344
"One CPU core, against Grid"            0  NaN    NaN
"Wilson hop, double"                    3  1      0.86
"Wilson hop, single"                    3  1      0.84
"Möbius hop, double"                    3  1      0.81
"Möbius hop, single"                    3  1      0.75
"One CPU core, against LIBXSMM"         0  NaN    NaN
"Block multiply, blocks of 5"           4  0.92   1
"Block multiply, blocks of 23"          4  1.71   1
"Block multiply, blocks of 32"          4  1.54   1
END
array colors = [0, 0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7]

set terminal svg size 820,600 font "sans-serif,13" background "white"
set output "speed.svg"
set xlabel "latko's speed ÷ the peer's speed (above 1, latko is faster)"
set xrange [0:3.5]
set yrange [24.7:-0.7]
set xtics 0.5 nomirror out
unset ytics
set lmargin 35
set border 3
set grid xtics linecolor "#dddddd" linetype 1
set arrow from 1, graph 0 to 1, graph 1 nohead linewidth 1.5 back
set style fill solid noborder
unset key

# A number stands after its bar, but clear of the line at 1.
after(ratio) = (ratio > 0.75 && ratio < 1 ? 1 : ratio) + 0.03
plot $rows using ($3 / $4):0:(0):($3 / $4):($0 - 0.36):($0 + 0.36):(colors[int($2) + 1]) \
           with boxxyerror linecolor rgb variable, \
     $rows using (after($3 / $4)):0:(sprintf("%.2f", $3 / $4)) with labels left, \
     $rows using (0):($2 > 0 ? $0 : NaN):1 with labels right offset -1, 0, \
     $rows using (0):($2 > 0 ? NaN : $0):("{/:Bold ".strcol(1)."}") with labels right offset -1, 0
