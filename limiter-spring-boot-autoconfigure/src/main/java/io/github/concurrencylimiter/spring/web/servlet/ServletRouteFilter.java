package io.github.concurrencylimiter.spring.web.servlet;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.spring.settings.PathPatterns;
import io.github.concurrencylimiter.spring.web.Admission;
import io.github.concurrencylimiter.spring.web.RouteMatch;
import io.github.concurrencylimiter.spring.web.RouteTable;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.security.Principal;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.web.servlet.FilterRegistration;
import org.springframework.http.server.PathContainer;
import org.springframework.web.cors.CorsUtils;
import org.springframework.web.util.UrlPathHelper;

/**
 * Applies the routes on a servlet server. It is the last filter, so it sees the path and method that the controller
 * will, and requests that security turns away take no permit.
 *
 * <p>A request waits on its own thread. To go on in an async dispatch would lose what earlier filters have bound to that
 * thread, such as a tenant or the MDC.
 */
@FilterRegistration(dispatcherTypes = {DispatcherType.REQUEST, DispatcherType.FORWARD})
final class ServletRouteFilter implements Filter {

    private static final String COUNTED = ServletRouteFilter.class.getName() + ".COUNTED";

    private final RouteTable routes;
    private final ServletRefusals refusals;

    ServletRouteFilter(RouteTable routes, ServletRefusals refusals) {
        this.routes = routes;
        this.refusals = refusals;
    }

    @Override
    public void doFilter(ServletRequest servletRequest, ServletResponse servletResponse, FilterChain chain)
            throws IOException, ServletException {
        HttpServletRequest request = (HttpServletRequest) servletRequest;
        HttpServletResponse response = (HttpServletResponse) servletResponse;
        List<RouteMatch> matches = matchesFor(request);
        if (matches.isEmpty()) {
            chain.doFilter(request, response);
            return;
        }
        Admission admission = Admission.of(matches, new ContextSource(request), CallContext.current());
        if (!admission.limiters().isEmpty()) {
            request.setAttribute(COUNTED, true);
        }
        RequestPermits.during(request, response, permits -> {
            CallScope scope;
            try {
                scope = admit(admission, permits);
            } catch (CallRejectedException rejected) {
                if (!refusals.tryRefuse(request, response, rejected)) {
                    throw rejected;
                }
                return;
            }
            permits.continueIn(scope);
            try (CallScope.Entry entry = scope.enter()) {
                chain.doFilter(request, response);
            }
        });
    }

    private static CallScope admit(Admission admission, RequestPermits permits) {
        if (admission.refusal() != null) {
            throw admission.refusal();
        }
        CallScope scope = CallScope.current().with(admission.context());
        for (Limiter limiter : admission.limiters()) {
            Permit permit = limiter.within(scope).acquire();
            permits.whenOver(served -> {
                if (served) {
                    permit.close();
                } else {
                    permit.closeAsFailed();
                }
            });
            scope = scope.inside(permit);
        }
        return scope;
    }

    private List<RouteMatch> matchesFor(HttpServletRequest request) {
        // A forward counts only if it is the request's first way into a route, and not on its way to an error page.
        if (routes.isEmpty()
                || CorsUtils.isPreFlightRequest(request)
                || request.getAttribute(COUNTED) != null
                || request.getAttribute(RequestDispatcher.ERROR_STATUS_CODE) != null) {
            return List.of();
        }
        return routes.matchesFor(request.getMethod(), pathWithinContext(request));
    }

    private static PathContainer pathWithinContext(HttpServletRequest request) {
        String uri = request.getRequestURI();
        String context = request.getContextPath();
        // Tomcat leaves extra leading slashes out of the context path, but not out of the URI.
        int start = uri.indexOf(context);
        if (start < 0) {
            return PathPatterns.decoded(request.getServletPath() + Objects.toString(request.getPathInfo(), ""));
        }
        // The container has not checked the encoding of ;parameters, which do not matter here.
        return PathContainer.parsePath(
                UrlPathHelper.defaultInstance.removeSemicolonContent(uri.substring(start + context.length())));
    }

    private record ContextSource(HttpServletRequest request) implements Admission.Request {

        @Override
        public @Nullable String header(String name) {
            return request.getHeader(name);
        }

        @Override
        public @Nullable String principal() {
            Principal user = request.getUserPrincipal();
            return user == null ? null : user.getName();
        }

        @Override
        public @Nullable String clientAddress() {
            return request.getRemoteAddr();
        }

        @Override
        public boolean isForwarded() {
            return request.getDispatcherType() == DispatcherType.FORWARD;
        }
    }
}
