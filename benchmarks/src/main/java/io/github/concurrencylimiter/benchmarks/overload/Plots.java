package io.github.concurrencylimiter.benchmarks.overload;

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

/** The plots of docs/overload.md. */
final class Plots {

    private static final List<Double> LOADS = List.of(0.2, 0.5, 0.8, 0.9, 1.0, 1.1, 1.2, 1.5, 2.0, 3.0, 5.0, 10.0);
    private static final List<Contender> PLOTTED = List.of(
            Contender.ADAPTIVE, Contender.VEGAS, Contender.WINDOWED_VEGAS, Contender.GRADIENT2, Contender.IDEAL);
    // They stay apart for readers who cannot tell red from green.
    private static final List<Integer> COLOURS = List.of(0x0072B2, 0xD55E00, 0xE69F00, 0x009E73, 0x444444);

    private Plots() {}

    static void drawInto(Path folder) throws IOException {
        Files.createDirectories(folder);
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
        XYPlot lower = lines(latencies, new LogarithmicAxis("median latency, ms"));
        lower.getRenderer().setDefaultSeriesVisibleInLegend(false);
        CombinedDomainXYPlot both = new CombinedDomainXYPlot(new LogarithmicAxis("load over capacity"));
        both.add(lines(goodputs, new NumberAxis("goodput, % of capacity")));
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
