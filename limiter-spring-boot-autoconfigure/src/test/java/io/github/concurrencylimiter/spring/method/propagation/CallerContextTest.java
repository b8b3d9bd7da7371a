package io.github.concurrencylimiter.spring.method.propagation;

import static io.github.concurrencylimiter.spring.method.Apps.PATIENCE;
import static io.github.concurrencylimiter.spring.method.Apps.get;
import static io.github.concurrencylimiter.spring.method.Apps.limiter;
import static io.github.concurrencylimiter.spring.method.Apps.run;
import static io.github.concurrencylimiter.spring.method.Apps.with;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import io.micrometer.context.ContextRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.core.task.TaskDecorator;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import reactor.core.publisher.Mono;

/** Two callers wait, a third one's release admits the first, and the first one's end admits the second. */
class CallerContextTest {

    /** Public, as one test proxies it from another class loader. */
    public static class Desk {
        @ConcurrencyLimited(name = "queued", fallbackMethod = "later")
        public CompletableFuture<String> future(Supplier<String> look) {
            return completedFuture(look.get());
        }

        @ConcurrencyLimited("queued")
        public Mono<String> mono(Supplier<String> look) {
            return Mono.just(look.get());
        }

        CompletableFuture<String> later(Supplier<String> look) {
            return completedFuture("fallback of " + look.get());
        }
    }

    private static final ThreadLocal<String> CALLER = new ThreadLocal<>();

    static class Decorating {
        @Bean
        TaskDecorator copyCaller() {
            return task -> {
                String caller = CALLER.get();
                return () -> {
                    CALLER.set(caller);
                    try {
                        task.run();
                    } finally {
                        CALLER.remove();
                    }
                };
            };
        }
    }

    @AfterEach
    void clear() {
        MDC.clear();
        CALLER.remove();
        SecurityContextHolder.clearContext();
        RequestContextHolder.resetRequestAttributes();
        LocaleContextHolder.resetLocaleContext();
        ContextRegistry.getInstance().removeThreadLocalAccessor("caller");
    }

    @Test
    void taskDecoratorCarriesEachCallersOwnContext() {
        assertWaitersSee(with(Desk.class, Decorating.class), CALLER::get, "first", "second");
    }

    @Test
    void micrometerCarriesEachCallersOwnContext() {
        ContextRegistry.getInstance().registerThreadLocalAccessor("caller", CALLER);

        assertWaitersSee(with(Desk.class), CALLER::get, "first", "second");
        assertWaitersSee(with(Desk.class), CallerContextTest::principal, "first", "second");
    }

    @Test
    void waiterSeesItsCallersUserAndMdcWithNothingConfigured() {
        ApplicationContextRunner bare =
                with(Desk.class).withClassLoader(new FilteredClassLoader("io.micrometer.context"));

        assertWaitersSee(bare, CallerContextTest::mdc, "first", "second");
        assertWaitersSee(bare, CallerContextTest::principal, "first", "second");
    }

    @Test
    void waiterLeavesNothingOnTheThreadThatItResumesOn() throws Exception {
        ExecutorService thread = Executors.newSingleThreadExecutor();
        ConcurrencyLimiter own = ConcurrencyLimiter.builder("own")
                .maxConcurrent(1)
                .queueSize(1)
                .resumeOn(thread)
                .build();
        try {
            run(with(OwnDesk.class).withBean("own", ConcurrencyLimiter.class, () -> own), context -> {
                Supplier<String> look = () -> mdc() + " " + principal();
                become("first");
                Future<String> seen;
                try (Permit taken = own.acquire()) {
                    seen = context.getBean(OwnDesk.class).future(look);
                }

                assertThat(get(seen)).isEqualTo("first first");
                assertThat(get(thread.submit(look::get))).isEqualTo("nobody nobody");
            });
        } finally {
            thread.shutdown();
        }
    }

    static class OwnDesk {
        @ConcurrencyLimited("own")
        public CompletableFuture<String> future(Supplier<String> look) {
            return completedFuture(look.get());
        }
    }

    @Test
    void waiterSeesItsCallersRequestAndLocaleWithNothingConfigured() {
        ApplicationContextRunner bare =
                with(Desk.class).withClassLoader(new FilteredClassLoader("io.micrometer.context"));

        assertWaitersSee(bare, CallerContextTest::requestAttribute, "first", "second");
        assertWaitersSee(bare, () -> LocaleContextHolder.getLocale().getLanguage(), "first", "second");
    }

    @Test
    void waiterNeverSeesARequestThatTheServerHasReused() {
        run(with(Desk.class), context -> {
            AtomicReference<String> id = new AtomicReference<>("1");
            RequestContextHolder.setRequestAttributes(new ServletRequestAttributes(new MockHttpServletRequest() {
                @Override
                public String getRequestId() {
                    return id.get();
                }
            }));
            Future<String> seen;
            try (Permit taken = limiter(context, "queued").acquire()) {
                seen = context.getBean(Desk.class)
                        .future(() -> String.valueOf(RequestContextHolder.getRequestAttributes()));
                id.set("2");
            }

            assertThat(get(seen)).isEqualTo("null");
        });
    }

    @Test
    void fallbackAfterATimeoutHasItsCallersContext() {
        run(with(Desk.class, Decorating.class), context -> {
            ConcurrencyLimiter queued = limiter(context, "queued");
            queued.setQueueTimeout(Duration.ofMillis(20));
            become("first");
            try (Permit taken = queued.acquire()) {
                assertThat(get(context.getBean(Desk.class).future(CALLER::get))).isEqualTo("fallback of first");
            }
        });
    }

    @Test
    void callThatNeedNotWaitLeavesTheCallersContextInPlace() {
        run(with(Desk.class, Decorating.class), context -> {
            Desk desk = context.getBean(Desk.class);
            become("first");

            assertThat(get(desk.future(CALLER::get))).isEqualTo("first");
            assertThat(desk.mono(CALLER::get).block(PATIENCE)).isEqualTo("first");
            assertThat(CALLER.get()).isEqualTo("first");
        });
    }

    private static void assertWaitersSee(ApplicationContextRunner runner, Supplier<String> look, String... expected) {
        run(runner, context -> {
            Desk desk = context.getBean(Desk.class);
            List<Supplier<Future<String>>> methods =
                    List.of(() -> desk.future(look), () -> desk.mono(look).toFuture());
            for (Supplier<Future<String>> method : methods) {
                Permit taken = limiter(context, "queued").acquire();
                become("first");
                Future<String> first = method.get();
                become("second");
                Future<String> second = method.get();
                become("releaser");

                taken.close();

                assertThat(List.of(get(first), get(second))).containsExactly(expected);
            }
        });
    }

    private static void become(String caller) {
        // As the servlet does when a controller has returned its future.
        if (RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes earlier) {
            earlier.requestCompleted();
        }
        MockHttpServletRequest request = new MockHttpServletRequest();
        request.setAttribute("caller", caller);
        RequestContextHolder.setRequestAttributes(new ServletRequestAttributes(request));
        LocaleContextHolder.setLocale(Locale.forLanguageTag(caller));
        MDC.put("caller", caller);
        CALLER.set(caller);
        SecurityContextHolder.clearContext();
        SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken(caller, ""));
    }

    private static String mdc() {
        return Objects.requireNonNullElse(MDC.get("caller"), "nobody");
    }

    private static String requestAttribute() {
        RequestAttributes request = RequestContextHolder.currentRequestAttributes();
        return String.valueOf(request.getAttribute("caller", RequestAttributes.SCOPE_REQUEST));
    }

    private static String principal() {
        Authentication authentication = SecurityContextHolder.getContext().getAuthentication();
        return authentication == null ? "nobody" : authentication.getName();
    }
}
