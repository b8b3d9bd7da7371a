package io.github.concurrencylimiter.spring.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import io.github.concurrencylimiter.spring.autoconfigure.ConcurrencyLimiterAutoConfiguration;
import io.github.concurrencylimiter.spring.autoconfigure.LimiterAspectAutoConfiguration;
import io.github.concurrencylimiter.spring.autoconfigure.LimiterWebAutoConfiguration;
import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import jakarta.servlet.Filter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aot.hint.FieldHint;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.TypeHint;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ReactiveWebApplicationContextRunner;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.http.server.PathContainer;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockHttpServletResponse;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.mvc.method.annotation.ExceptionHandlerExceptionResolver;
import org.springframework.web.util.pattern.PathPatternParser;

@ExtendWith(OutputCaptureExtension.class)
class RouteSetupTest {

    private static final AutoConfigurations LIMITER = AutoConfigurations.of(
            ConcurrencyLimiterAutoConfiguration.class,
            AopAutoConfiguration.class,
            LimiterAspectAutoConfiguration.class,
            LimiterWebAutoConfiguration.class);
    private static final String SEARCH = "concurrency-limiter.instances.search.max-concurrent=8";

    private final WebApplicationContextRunner servlet =
            new WebApplicationContextRunner().withConfiguration(LIMITER).withPropertyValues(SEARCH);
    private final ReactiveWebApplicationContextRunner reactive =
            new ReactiveWebApplicationContextRunner().withConfiguration(LIMITER).withPropertyValues(SEARCH);

    /** Each route is a path, with or without methods and a blank before it. */
    private static String[] routes(String... routes) {
        List<String> settings = new ArrayList<>();
        for (int i = 0; i < routes.length; i++) {
            String prefix = "concurrency-limiter.web.routes[" + i + "].";
            int blank = routes[i].indexOf(' ');
            settings.add(prefix + "path=" + routes[i].substring(blank + 1));
            settings.add(prefix + "limiter=search");
            if (blank > 0) {
                settings.add(prefix + "methods=" + routes[i].substring(0, blank));
            }
        }
        return settings.toArray(String[]::new);
    }

    private static void assertMistake(WebApplicationContextRunner runner, String... fragments) {
        runner.run(context -> assertThat(context)
                .getFailure()
                .hasStackTraceContaining("LimiterSetupException")
                .satisfies(failure -> assertThat(messageOf(failure)).contains(fragments)));
    }

    private static String messageOf(Throwable failure) {
        return failure instanceof LimiterSetupException ? failure.getMessage() : messageOf(failure.getCause());
    }

    private static List<String> limiters(ApplicationContext context, String method, String path) {
        return context.getBean(RouteTable.class).matchesFor(method, PathContainer.parsePath(path)).stream()
                .map(match -> match.route().use().limiter().name())
                .toList();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"/a/{id", "/a/**/b", "/a/{id:[}", "https://example.com/a", "/a?q=1", "/caf%C3%A9", "/a/**,/b/**"
            })
    void badPatternStopsTheStart(String path) {
        assertMistake(
                servlet.withPropertyValues(routes("/fine", path)),
                "concurrency-limiter.web.routes[1].path is '" + path + "', which is not a path pattern",
                "such as /search/**");
    }

    @Test
    void badMethodStopsTheStart() {
        assertMistake(
                servlet.withPropertyValues(routes("GET,PSOT /a")),
                "concurrency-limiter.web.routes[0].methods has 'PSOT', which is not an HTTP method.",
                "Use any of GET, HEAD, POST");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            key=X-Tenant | routes[0].key is 'X-Tenant', which is not a key.
            key=header: | routes[0].key is 'header:', which is not a key.
            key=header:X Tenant | which is not a key.
            key=principal:name | which is not a key.
            key=cookie:session | Write header:NAME, path:VARIABLE, principal or client-address
            key=path:ten | but the route's path /a/{tenant} has no such variable.
            key=principal | routes[0].key is set, but no limiter makes use of keys
            max-wait=1s | routes[0].max-wait is set, but the limiter 'search' has no queue
            max-wait=-1s | routes[0].max-wait
            deadline=0 | routes[0].deadline
            deadline=-1s | routes[0].deadline
            exempt=true | routes[0] (/a/{tenant}) is exempt, so it can have no limiter
            priority=urgent | one of low, normal, high
            """)
    void badOptionStopsTheStart(String option, String message) {
        assertMistake(
                servlet.withPropertyValues(routes("/a/{tenant}"))
                        .withPropertyValues("concurrency-limiter.web.routes[0]." + option),
                message);
    }

    @Test
    void routeWithNoLimiterMustSayThatItIsExempt() {
        assertMistake(
                servlet.withPropertyValues("concurrency-limiter.web.routes[0].path=/a"),
                "routes[0] (/a) has no limiter",
                "exempt");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "instances.db.max-concurrent=5 instances.db.max-concurrent-per-key=1",
                "clients[0].url=http://stock/** clients[0].propagate=true"
            })
    void keyMayBeForAnotherLimiterOrService(String use) {
        servlet.withPropertyValues(routes("/a"))
                .withPropertyValues("concurrency-limiter.web.routes[0].key=principal")
                .withPropertyValues(Arrays.stream(use.split(" "))
                        .map(setting -> "concurrency-limiter." + setting)
                        .toArray(String[]::new))
                .run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    void priorityOnAnUnfairLimiterStopsTheStart() {
        assertMistake(
                servlet.withPropertyValues(routes("/a"))
                        .withPropertyValues(
                                "concurrency-limiter.web.routes[0].priority=high",
                                "concurrency-limiter.instances.search.queue-size=1",
                                "concurrency-limiter.instances.search.queue-order=unfair"),
                "routes[0].priority is high, but the limiter 'search' has queue-order unfair");
    }

    @ParameterizedTest
    @CsvSource({
        "Header: X-Tenant, HEADER, X-Tenant",
        "PATH : {tenant}, PATH, tenant",
        "Principal, PRINCIPAL, ''",
        "CLIENT_ADDRESS, CLIENT_ADDRESS, ''",
        "clientAddress, CLIENT_ADDRESS, ''"
    })
    void keyAsPeopleTypeItIsTheSameKey(String typed, RouteKey.Source source, String name) {
        assertThat(RouteKey.parse(typed, PathPatternParser.defaultInstance.parse("/{tenant:\\w+}"), "key"))
                .isEqualTo(new RouteKey(source, name));
    }

    @Test
    void unknownLimiterStopsTheStart() {
        assertMistake(
                servlet.withPropertyValues(routes("/a"))
                        .withPropertyValues("concurrency-limiter.web.routes[0].limiter=serach"),
                "concurrency-limiter.web.routes[0] (/a) names the limiter 'serach'",
                "Did you mean 'search'?");
    }

    @Test
    void routeAndMethodMayShareALimiter() {
        servlet.withPropertyValues(routes("/a"))
                .withBean(Index.class)
                .run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    void mistakeStopsLazyReactiveApplicationToo() {
        reactive.withPropertyValues(routes("/**", "/a"))
                .withInitializer(context -> context.addBeanFactoryPostProcessor(
                        new org.springframework.boot.LazyInitializationBeanFactoryPostProcessor()))
                .run(context -> assertThat(context).getFailure().hasMessageContaining("can never apply"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "/** | /search/**",
                "/a/** | /a",
                "/a | /a",
                "/a/{*rest} | /a/*/b",
                "/a/{id} | /a/{name}",
                "/a/* | /a/{id:\\d+}",
                "/a/{id:\\d+} | /a/7",
                "/*.png | /logo.png",
                "/a | POST /a",
                "GET /a | HEAD /a"
            })
    void routeThatAnEarlierOneHidesStopsTheStart(String earlier, String later) {
        assertMistake(
                servlet.withPropertyValues(routes(earlier, later)),
                "concurrency-limiter.web.routes[1] (" + later.substring(later.indexOf('/')) + ") can never apply",
                "Move it above concurrency-limiter.web.routes[0]");
    }

    @Test
    void routeThatSeveralHideBetweenThemStopsTheStart() {
        assertMistake(
                servlet.withPropertyValues(routes("GET /**", "PUT /a", "POST /a", "GET,POST /a")),
                "match concurrency-limiter.web.routes[0] (/**) or concurrency-limiter.web.routes[2] (/a).");
    }

    @Test
    void routesThatOnlyOverlapAreAccepted() {
        servlet.withPropertyValues(routes(
                        "/a/{id:\\d+}",
                        "/a/x",
                        "/a/*",
                        "/a/*/b",
                        "/a",
                        "/a/**",
                        "/ab",
                        "/",
                        "GET /c",
                        "GET,PUT /c",
                        "/c",
                        "/**"))
                .run(context -> assertThat(limiters(context, "GET", "/z")).containsExactly("search"));
    }

    @Test
    void settingsAsPeopleTypeThemGiveTheSameRoute() {
        Map<String, Object> typed = Map.of(
                "concurrency-limiter.web.routes[0].path", " \"search/**\" \r",
                "concurrency-limiter.web.routes[0].methods", "get , Post\r",
                "concurrency-limiter.web.routes[0].limiter", " SEARCH ");
        servlet.withInitializer(context -> context.getEnvironment()
                        .getPropertySources()
                        .addFirst(new org.springframework.core.env.MapPropertySource("typed", typed)))
                .run(context -> {
                    assertThat(limiters(context, "POST", "/search/x")).containsExactly("search");
                    assertThat(limiters(context, "PUT", "/search/x")).isEmpty();
                    assertThat(limiters(context, "GET", "/searching")).isEmpty();
                });
    }

    @Test
    void routeMayUseLimiterBean() {
        servlet.withBean(
                        ConcurrencyLimiter.class,
                        () -> ConcurrencyLimiter.builder("own").maxConcurrent(1).build())
                .withPropertyValues(routes("/a"))
                .withPropertyValues("concurrency-limiter.web.routes[0].limiter=own")
                .run(context -> assertThat(limiters(context, "GET", "/a")).containsExactly("own"));
    }

    @Test
    void switchedOffRoutesLimitNothingButRejectionsAreStillAnswered() {
        servlet.withPropertyValues(routes("/**"))
                .withPropertyValues(
                        "concurrency-limiter.enabled=false", "concurrency-limiter.instances.search.max-concurrent=0")
                .run(context -> {
                    MockHttpServletRequest request = new MockHttpServletRequest("GET", "/a");
                    MockHttpServletResponse response = new MockHttpServletResponse();
                    context.getBean("concurrencyLimiterRouteFilter", Filter.class)
                            .doFilter(request, response, (in, out) -> response.setStatus(204));
                    assertThat(response.getStatus()).isEqualTo(204);

                    context.getBean("concurrencyLimiterOuterFilter", Filter.class)
                            .doFilter(request, response, (in, out) -> Shop.rejectedCall());
                    assertThat(response.getStatus()).isEqualTo(503);
                });
    }

    @Test
    void routesNeedNeitherActuatorNorSpringMvc() {
        servlet.withClassLoader(
                        new FilteredClassLoader("org.springframework.boot.actuate", "org.springframework.web.servlet"))
                .withPropertyValues(routes("/**"))
                .run(context -> {
                    assertThat(context)
                            .doesNotHaveBean(ActuatorPaths.class)
                            .doesNotHaveBean(HandlerExceptionResolver.class);
                    assertThat(limiters(context, "GET", "/actuator/health")).containsExactly("search");
                });
    }

    @ParameterizedTest
    @ValueSource(strings = {"/app", "/app/", "app"})
    void routeThatRepeatsThePrefixStopsEvenALenientStart(String prefix) {
        assertMistake(
                servlet.withPropertyValues(routes("/apple", "/app/search"))
                        .withPropertyValues(
                                "server.servlet.context-path=" + prefix, "concurrency-limiter.strict=false"),
                "routes[1] (/app/search) starts with server.servlet.context-path",
                "Remove /app from the route's path.",
                "write /{prefix:app}/search.");
        reactive.withPropertyValues(routes("/app/search"))
                .withPropertyValues("spring.webflux.base-path=" + prefix, "concurrency-limiter.strict=false")
                .run(context ->
                        assertThat(context).getFailure().hasMessageContaining("starts with spring.webflux.base-path"));
    }

    @Test
    void pathThatDoesHaveThePrefixTwiceCanBeLimited() {
        servlet.withPropertyValues(routes("/{prefix:app}/search"))
                .withPropertyValues("server.servlet.context-path=/app")
                .run(context ->
                        assertThat(limiters(context, "GET", "/app/search")).containsExactly("search"));
    }

    @Test
    void controllerWithAmbiguousCatchAllsStillStarts() {
        servlet.withBean(ExceptionHandlerExceptionResolver.class)
                .withBean(Ambiguous.class)
                .run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    void nativeImageKeepsTheFieldsThatHideCatchAlls() {
        RuntimeHints hints = new RuntimeHints();

        new CatchAllBypass.Hints().registerHints(hints, getClass().getClassLoader());

        assertThat(hints.reflection().typeHints().flatMap(TypeHint::fields).map(FieldHint::getName))
                .containsExactlyInAnyOrder(
                        "methodResolver",
                        "exceptionHandlerCache",
                        "exceptionHandlerCache",
                        "exceptionHandlerAdviceCache",
                        "exceptionHandlerAdviceCache");
    }

    @ParameterizedTest
    @CsvSource({"191, false", "192, true"})
    void routesThatCanTakeEveryTomcatThreadAreWarnedOf(int queueSize, boolean warned, CapturedOutput output) {
        servlet.withBean("tomcatServletWebServerFactory", Object.class)
                .withPropertyValues(routes("/a", "/b"))
                .withPropertyValues("concurrency-limiter.instances.search.queue-size=" + queueSize)
                .withPropertyValues("concurrency-limiter.strict=true")
                .run(context -> assertThat(context).hasNotFailed());

        assertThat(output.getAll().contains("requests run or wait, and Tomcat has 200 threads"))
                .isEqualTo(warned);
    }

    @Controller
    static class Ambiguous {
        @ExceptionHandler
        void any(RuntimeException failure) {}

        @ExceptionHandler
        void anyAgain(RuntimeException failure) {}
    }

    static class Index {
        @ConcurrencyLimited("search")
        public void find() {}
    }
}
