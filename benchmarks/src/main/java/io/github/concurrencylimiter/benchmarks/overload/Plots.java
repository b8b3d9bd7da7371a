package io.github.concurrencylimiter.benchmarks.overload;

import io.github.concurrencylimiter.Priority;
import java.awt.BasicStroke;
import java.awt.Color;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jfree.chart.ChartUtils;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.axis.LogarithmicAxis;
import org.jfree.chart.axis.NumberAxis;
import org.jfree.chart.plot.CombinedDomainXYPlot;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.renderer.xy.XYLineAndShapeRenderer;
import org.jfree.data.xy.XYSeries;
import org.jfree.data.xy.XYSeriesCollection;

/** The plots of docs/overload.md and benchmarks/README.md. */
final class Plots {

    private static final List<Double> LOADS = List.of(0.2, 0.5, 0.8, 0.9, 1.0, 1.1, 1.2, 1.5, 2.0, 3.0, 5.0, 10.0);
    private static final List<Contender> PLOTTED = List.of(
            Contender.ADAPTIVE, Contender.VEGAS, Contender.WINDOWED_VEGAS, Contender.GRADIENT2, Contender.IDEAL);
    private static final List<Double> LOW_LOADS = List.of(0.2, 0.4, 0.6, 0.8, 1.0, 1.5, 2.0, 4.0, 8.0, 12.0);
    private static final List<MixedLoads.Candidate> PLOTTED_PRIORITIES = List.of(
            MixedLoads.QUEUE,
            MixedLoads.RESERVED,
            MixedLoads.BULKHEAD,
            MixedLoads.TWO_BULKHEADS,
            MixedLoads.PARTITIONS,
            MixedLoads.LARGE_PARTITION);
    // They stay apart for readers who cannot tell red from green.
    private static final List<Integer> COLOURS = List.of(0x0072B2, 0xD55E00, 0xE69F00, 0x009E73, 0x444444, 0xCC79A7);

    private Plots() {}

    /** Makes the folder that a report's one argument names. */
    static Path folderFrom(String[] args) throws IOException {
        if (args.length != 1) {
            throw new IllegalArgumentException("Name the folder for the plots, such as docs/images");
        }
        return Files.createDirectories(Path.of(args[0]));
    }

    static void drawPrioritiesInto(Path folder) throws IOException {
        save("Limit 20, HIGH calls at 0.3 of capacity", prioritiesAgainstLoad(), folder.resolve("priorities.png"), 640);
    }

    static void drawInto(Path folder) throws IOException {
        save("Limit 8, 10 ms of work, clients leave at 200 ms", queuesAgainstLoad(), folder.resolve("queues.png"), 640);
        save("20 servers, then 5, then 20, then twice the latency", limitOverTime(), folder.resolve("limit.png"), 440);
    }

    private static XYPlot queuesAgainstLoad() {
        XYSeriesCollection goodputs = new XYSeriesCollection();
        XYSeriesCollection latencies = new XYSeriesCollection();
        for (Queue queue : Scenarios.QUEUES) {
            XYSeries goodput = new XYSeries(queue.label());
            XYSeries latency = new XYSeries(queue.label());
            for (double load : LOADS) {
                PhaseResult result = Simulation.run(
                                Scenarios.eightServers(queue, load, 1), Contender.IDEAL, OverloadReport.SEED)
                        .results()
                        .get(0);
                goodput.add(load, 100 * result.goodput() * Math.min(1, load));
                latency.add(load, result.medianMillis());
            }
            goodputs.addSeries(goodput);
            latencies.addSeries(latency);
        }
        return stacked(
                "load over capacity",
                lines(goodputs, new NumberAxis("goodput, % of capacity")),
                lines(latencies, new LogarithmicAxis("median latency, ms")));
    }

    private static XYPlot prioritiesAgainstLoad() {
        MixedLoads loads = new MixedLoads(30, OverloadReport.SEED);
        XYSeriesCollection shares = new XYSeriesCollection();
        XYSeriesCollection goodputs = new XYSeriesCollection();
        for (MixedLoads.Candidate candidate : PLOTTED_PRIORITIES) {
            XYSeries share = new XYSeries(candidate.label());
            XYSeries goodput = new XYSeries(candidate.label());
            for (double load : LOW_LOADS) {
                MixedLoad result = loads.priorities(candidate, Callers.of(Priority.LOW, load));
                share.add(load, 100 * result.served(MixedLoads.HIGH));
                goodput.add(load, 100 * result.goodput());
            }
            shares.addSeries(share);
            goodputs.addSeries(goodput);
        }
        return stacked(
                "load of LOW calls over capacity",
                lines(shares, new NumberAxis("HIGH calls served, %")),
                lines(goodputs, new NumberAxis("goodput, % of capacity")));
    }

    private static XYPlot stacked(String sharedAxis, XYPlot upper, XYPlot lower) {
        lower.getRenderer().setDefaultSeriesVisibleInLegend(false);
        CombinedDomainXYPlot both = new CombinedDomainXYPlot(new LogarithmicAxis(sharedAxis));
        both.add(upper);
        both.add(lower);
        return both;
    }

    private static XYPlot limitOverTime() {
        XYSeriesCollection limits = new XYSeriesCollection();
        for (Contender contender : PLOTTED) {
            XYSeries series = new XYSeries(contender.label);
            Simulation.run(Scenarios.CHANGES, contender, OverloadReport.SEED)
                    .limits()
                    .forEach(limit -> series.add(series.getItemCount() + 1, limit));
            limits.addSeries(series);
        }
        XYPlot plot = lines(limits, new LogarithmicAxis("limit"));
        plot.setDomainAxis(new NumberAxis("seconds"));
        return plot;
    }

    private static XYPlot lines(XYSeriesCollection series, NumberAxis range) {
        XYLineAndShapeRenderer renderer = new XYLineAndShapeRenderer(true, false);
        for (int i = 0; i < series.getSeriesCount(); i++) {
            renderer.setSeriesPaint(i, new Color(COLOURS.get(i)));
            renderer.setSeriesStroke(i, new BasicStroke(i == 0 ? 2.5f : 1.3f));
        }
        return new XYPlot(series, null, range, renderer);
    }

    private static void save(String title, XYPlot plot, Path file, int height) throws IOException {
        JFreeChart chart = new JFreeChart(title, plot);
        chart.setBackgroundPaint(Color.WHITE);
        ChartUtils.saveChartAsPNG(file.toFile(), chart, 880, height);
    }
}
