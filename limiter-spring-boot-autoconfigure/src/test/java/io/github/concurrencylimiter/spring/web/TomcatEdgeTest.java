package io.github.concurrencylimiter.spring.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.View;
import org.springframework.web.servlet.view.InternalResourceView;

class TomcatEdgeTest extends EdgeContract {

    @Override
    Server start() {
        return Server.tomcat(Extras.class, SETTINGS);
    }

    @Test
    void forwardOfCountedRequestIsNotCountedAgain() throws IOException {
        long admitted = server.limiter("one").stats().admitted();

        assertThat(server.get("/one/forward?to=/one/ok").body()).contains("served");
        assertThat(server.limiter("one").stats().admitted()).isEqualTo(admitted + 1);
    }

    @Test
    void forwardIntoRouteIsLimited() throws IOException {
        assertBusy(server.get("/rewritten"));
    }

    @Test
    void requestThatFilterTurnsAwayTakesNoPermitNorDoesItsErrorPage() throws IOException {
        long admitted = server.limiter("rest").stats().admitted();

        assertThat(server.get("/private").status()).isEqualTo(401);
        assertThat(server.limiter("rest").stats().admitted()).isEqualTo(admitted);
    }

    @Test
    void halfWrittenAnswerIsReplacedByTheRefusal() throws IOException {
        assertBusy(server.get("/half-written"));
    }

    @Test
    void rejectionAfterTheAnswerBeganAddsNothingToIt() throws IOException {
        Client.Answer answer = server.get("/half-written?flush=true");

        assertThat(answer.status()).isEqualTo(200);
        assertThat(answer.body()).contains("half").doesNotContain("busy");
    }

    @Test
    void badlyEncodedParameterCannotSlipPast() throws IOException {
        assertBusy(server.get("/search;a=%zz/x"));
        assertBusy(server.get("//search/x"));
    }

    @Test
    void secondAsyncCycleStillEndsInRelease() throws IOException {
        assertThat(server.get("/one/twice").body()).contains("served");
    }

    @Test
    void asyncTimeoutGivesThePermitBack() throws IOException {
        assertThat(server.get("/one/never").status()).isEqualTo(504);
    }

    @Test
    void clientsWhoLeaveDuringBlockingWritesLeaveNothingRunning() throws IOException {
        leaveMidResponse("/rest/download");
    }

    @RestController
    static class Extras {

        @Bean
        Filter applicationsFilter() {
            return (request, servletResponse, chain) -> {
                HttpServletResponse response = (HttpServletResponse) servletResponse;
                response.addHeader("X-Filter", "first");
                response.addHeader("X-Filter", "second");
                switch (((HttpServletRequest) request).getRequestURI()) {
                    case "/rejected/in-filter" -> Shop.rejectedCall();
                    case "/rewritten" ->
                        request.getRequestDispatcher("/search/x").forward(request, response);
                    case "/private" -> response.sendError(401);
                    default -> chain.doFilter(request, response);
                }
            };
        }

        @Bean
        HandlerExceptionResolver applicationsResolver() {
            return (request, response, handler, failure) -> {
                if (!Shop.isFor("for-bean", failure)) {
                    return null;
                }
                response.setStatus(202);
                return new ModelAndView();
            };
        }

        /** An error page that forwards, as one with a JSP does. */
        @Bean("error")
        View errorPage() {
            return new InternalResourceView("/ok");
        }

        @GetMapping("/one/forward")
        ModelAndView forward(@RequestParam String to) {
            return new ModelAndView("forward:" + to);
        }

        @GetMapping("/half-written")
        void halfWritten(HttpServletResponse response, @RequestParam(defaultValue = "false") boolean flush)
                throws IOException {
            response.getWriter().print("half");
            if (flush) {
                response.flushBuffer();
            }
            Shop.rejectedCall();
        }

        @GetMapping("/one/twice")
        Callable<Callable<String>> twice() {
            return () -> () -> "served";
        }

        @GetMapping("/one/never")
        DeferredResult<Object> never() {
            return new DeferredResult<>(1L, ResponseEntity.status(504).build());
        }

        @GetMapping("/rest/download")
        void download(OutputStream body) throws IOException {
            byte[] block = "tick".repeat(16_000).getBytes(UTF_8);
            while (true) {
                body.write(block);
            }
        }
    }
}
