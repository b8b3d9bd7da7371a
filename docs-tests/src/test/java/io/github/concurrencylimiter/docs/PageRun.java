package io.github.concurrencylimiter.docs;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder.request;

import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.docs.Page.Kind;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.springframework.boot.SpringApplication;

/** Compiles one page, and runs its tests and statements, in an application of its own if it has beans. */
final class PageRun {

    private static final String BEAN = "@(?:ConcurrencyLimited|Async|Bean|Service|Component|\\w*Controller)|\\bbean\\(";
    private static final String LIMITER_NAME = "@ConcurrencyLimited\\((?:[^)]*?(?:name|value) = )?\"([^\"$]+)\"";

    private final Page page;
    private final Program program;

    private PageRun(Page page) throws IOException {
        this.page = page;
        this.program = new Program(page);
    }

    static void run(String markdown, Path directory) throws Throwable {
        ClassLoader ours = Thread.currentThread().getContextClassLoader();
        try (var standIns = new StandIns(directory);
                var loader = new URLClassLoader(new URL[] {directory.toUri().toURL()}, ours)) {
            PageRun run = new PageRun(standIns.redirect(Page.parse(markdown)));
            run.program.compileInto(directory);
            run.writeSettings(directory, standIns);
            Thread.currentThread().setContextClassLoader(loader);
            run.run(loader);
        } finally {
            Thread.currentThread().setContextClassLoader(ours);
            Checks.application = null;
        }
    }

    /** Boot prefers the properties to the YAML, and a later YAML document to an earlier one. */
    private void writeSettings(Path directory, StandIns standIns) throws IOException {
        String webType = page.mentions("@\\w*Controller|httpGet") ? "servlet" : "none";
        Files.writeString(
                directory.resolve("application.yaml"),
                page.blocksOf(Kind.SETTINGS).stream()
                        .map(block -> "\n---\n" + block.text().stripIndent())
                        .collect(joining("", "spring.main.web-application-type: " + webType, "")));
        String redis = page.mentions("scope: cluster") ? "concurrency-limiter.redis.url=" + standIns.redisUrl() : "";
        Files.writeString(directory.resolve("application.properties"), """
                server.address=127.0.0.1
                server.port=0
                server.shutdown=immediate
                spring.main.banner-mode=off
                logging.level.root=warn
                """ + redis);
    }

    private void run(ClassLoader loader) throws Throwable {
        boolean hasTests = !program.testClasses().isEmpty();
        assertThat(hasTests || !page.blocksOf(Kind.CHECK).isEmpty())
                .as("the page has a check or a test")
                .isTrue();
        if (hasTests) {
            runTests();
        }
        if (!program.hasStatements()) {
            return;
        }
        if (!page.mentions(BEAN)) {
            runStatements(loader);
            return;
        }
        try (var application = SpringApplication.run(loader.loadClass(program.applicationClass()))) {
            Checks.application = application;
            runStatements(loader);
            // A test has an application of its own, whose counts cannot be seen from here.
            if (!hasTests) {
                assertEachAnnotationsLimiterWasCalled(application.getBean(LimiterRegistry.class));
            }
        }
    }

    private void runTests() {
        var results = new SummaryGeneratingListener();
        var selectors = program.testClasses().stream().map(DiscoverySelectors::selectClass);
        LauncherFactory.create().execute(request().selectors(selectors.toList()).build(), results);
        assertThat(results.getSummary().getFailures())
                .allSatisfy(failure -> assertThat(failure.getException())
                        .as(failure.getTestIdentifier().getDisplayName())
                        .doesNotThrowAnyException());
        assertThat(results.getSummary().getTestsSucceededCount())
                .as("tests that ran")
                .isPositive();
    }

    private static void runStatements(ClassLoader loader) throws Throwable {
        Class<?> statements = loader.loadClass(Program.PACKAGE + ".Statements");
        MethodHandles.publicLookup()
                .findStatic(statements, "run", MethodType.methodType(void.class))
                .invoke();
    }

    private void assertEachAnnotationsLimiterWasCalled(LimiterRegistry limiters) {
        for (String name : page.find(LIMITER_NAME, Kind.SHOWN)) {
            LimiterStats stats = limiters.get(name).stats();
            assertThat(stats.admitted() + stats.rejected())
                    .as("calls that the checks made to the limiter '%s'", name)
                    .isPositive();
        }
    }
}
