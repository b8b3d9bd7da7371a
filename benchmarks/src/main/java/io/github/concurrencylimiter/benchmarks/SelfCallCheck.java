package io.github.concurrencylimiter.benchmarks;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How much of the sample's start goes to reading bytecode for a bean's calls to itself. Each start has a new JVM, since
 * loading the check's own classes is part of its cost. Takes the path of the sample's jar.
 */
public final class SelfCallCheck {

    private static final int STARTS = 5;
    private static final double TARGET_PERCENT = 5;
    private static final Pattern CHECKED = Pattern.compile("Checked the bytecode of .* in (\\d+) microseconds");
    private static final Pattern STARTED = Pattern.compile("Started SampleApplication in ([\\d.]+) seconds");

    private record Start(double checkMillis, double wholeMillis) {
        double addedPercent() {
            return 100 * checkMillis / (wholeMillis - checkMillis);
        }
    }

    private SelfCallCheck() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        String jar = args.length > 0 ? args[0] : "sample-app/target/sample-app.jar";
        List<Start> starts = new ArrayList<>();
        for (int round = 0; round < STARTS; round++) {
            starts.add(start(jar));
        }
        starts.sort(Comparator.comparingDouble(Start::addedPercent));
        Start median = starts.get(STARTS / 2);
        System.out.printf(
                Locale.ROOT,
                "The check takes %.0f ms of a start of %.0f ms, and adds %.1f%%; target under %.0f%%: %s%n",
                median.checkMillis(),
                median.wholeMillis(),
                median.addedPercent(),
                TARGET_PERCENT,
                median.addedPercent() < TARGET_PERCENT ? "met" : "MISSED");
    }

    private static Start start(String jar) throws IOException, InterruptedException {
        Process sample = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-jar",
                        jar,
                        "--server.address=127.0.0.1",
                        "--server.port=0",
                        "--logging.level.io.github.concurrencylimiter.spring.method=debug")
                .redirectErrorStream(true)
                .start();
        try (BufferedReader log = sample.inputReader()) {
            return new Start(next(CHECKED, log) / 1_000, next(STARTED, log) * 1_000);
        } finally {
            sample.destroyForcibly().waitFor();
        }
    }

    /** The number in the next line that has this pattern. */
    private static double next(Pattern pattern, BufferedReader log) throws IOException {
        for (String line = log.readLine(); line != null; line = log.readLine()) {
            Matcher matcher = pattern.matcher(line);
            if (matcher.find()) {
                return Double.parseDouble(matcher.group(1));
            }
        }
        throw new IllegalStateException("The sample ended without logging: " + pattern);
    }
}
