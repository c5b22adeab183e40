# The plot of docs/tutorial.md. It reads pion-KAPPA.txt, with one time slice on each line.
kappas = "0.150 0.155 0.160"
file(kappa) = "pion-".kappa.".txt"

set terminal svg size 860,360 font "sans-serif,14" background "white"
set output "pion.svg"
set multiplot layout 1,2
set style data linespoints
set linetype 1 linecolor "#0072b2" pointtype 7 pointsize 0.6
set linetype 2 linecolor "#d55e00" pointtype 5 pointsize 0.6
set linetype 3 linecolor "#009e73" pointtype 9 pointsize 0.7
set xlabel "time slice t"
set xrange [0:16]
set key top center

set ylabel "pion correlator C(t)"
set logscale y
set format y "10^{%T}"
plot for [kappa in kappas] file(kappa) using 0:1 title "κ = ".kappa

# The m for which cosh(m (t - T/2)) passes through three successive values.
mass(next) = (before = here, here = last, last = next, acosh((before + next) / (2 * here)))
set ylabel "effective mass"
unset logscale y
set format y "%.1f"
set yrange [0:2.5]
unset key
here = last = 1
plot for [kappa in kappas] file(kappa) using ($0 - 1):(m = mass($1), $0 < 2 ? NaN : m)
unset multiplot
