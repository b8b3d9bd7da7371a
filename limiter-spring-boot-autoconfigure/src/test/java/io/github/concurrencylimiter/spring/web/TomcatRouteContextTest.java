package io.github.concurrencylimiter.spring.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.Permit;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.util.StringUtils;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.ModelAndView;

class TomcatRouteContextTest extends RouteContextContract {

    @Override
    Server start(String... settings) {
        return Server.tomcat(Extras.class, StringUtils.concatenateStringArrays(settings, new String[] {
            "spring.task.execution.mode=force", "spring.task.execution.pool.core-size=1"
        }));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/one/callable", "/one/callable-of-callable"})
    void callableHasTheContextAndBorrowsAndLeavesNothingOnItsThread(String path)
            throws IOException, InterruptedException, ExecutionException {
        assertThat(server.get(path, "X-Plan: gold").body()).contains("HIGH gold 30");

        assertThat(server.bean(ThreadPoolTaskExecutor.class)
                        .submit(() -> CallScope.current().toString())
                        .get())
                .isEqualTo(CallScope.empty().toString());
    }

    /** As with an open {@code EntityManager}, whose connection stays open while its thread serves other requests. */
    @Test
    void permitThatARequestLeavesOpenIsNotLentToTheNextOnItsThreads() throws Exception {
        try (Permit connection = server.limiter("db").acquire()) {
            Extras.connection = connection;
            assertThat(server.get("/exempt/lend").body()).isEqualTo("lent");

            // More than the server has threads.
            for (int i = 0; i < 70; i++) {
                assertThat(server.get("/exempt/context").status()).isEqualTo(200);
            }
            assertThat(LEFT_ON_THREADS).isEmpty();
            assertThat(server.bean(ThreadPoolTaskExecutor.class)
                            .submit(server.limiter("db")::isHeldByCurrentThread)
                            .get())
                    .isFalse();
        }
    }

    @Test
    void forwardFromAnExemptRouteIsLimited() throws IOException {
        assertThat(server.get("/exempt/forward").status()).isEqualTo(503);
    }

    @Test
    void forwardIntoATrustingRouteDoesNotMakeItsCallerTrusted() throws IOException {
        assertThat(server.get("/exempt/inwards", "X-Tenant: own", "Limiter-Priority: high", "Limiter-Tenant: acme")
                        .body())
                .isEqualTo("LOW own 60");
    }

    @RestController
    @Import(Controller.class)
    static class Extras {

        @Bean
        Filter plans() {
            return (request, response, chain) -> {
                CallScope scope =
                        CallScope.empty().with(contextOfPlan(((HttpServletRequest) request).getHeader("X-Plan")));
                try (CallScope.Entry entry = scope.enter()) {
                    chain.doFilter(request, response);
                }
            };
        }

        @Autowired
        private One one;

        @GetMapping("/one/callable")
        Callable<String> callable() {
            return one::blocking;
        }

        @GetMapping("/one/callable-of-callable")
        Callable<Callable<String>> twice() {
            return this::callable;
        }

        static volatile Permit connection;

        @GetMapping("/exempt/lend")
        Callable<String> lend() {
            CallScope.lend(connection);
            return () -> {
                CallScope.lend(connection);
                return "lent";
            };
        }

        @GetMapping("/exempt/inwards")
        ModelAndView inwards() {
            return new ModelAndView("forward:/internal/context");
        }

        @GetMapping("/exempt/forward")
        ModelAndView forward() {
            return new ModelAndView("forward:/other/context");
        }
    }
}
