package io.github.concurrencylimiter.spring.endpoint;

import io.github.concurrencylimiter.spring.settings.LimiterNames;
import io.github.concurrencylimiter.spring.settings.SettingText;
import java.util.Map;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.endpoint.InvocationContext;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.OperationType;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvoker;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvokerAdvisor;
import org.springframework.boot.actuate.endpoint.invoke.OperationParameters;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.WebServerNamespace;

/**
 * Makes the endpoint strict over HTTP. Left alone, Actuator lets a body or a query name another limiter than the path,
 * passes over a misspelt field, answers 204 for an unknown name, and leaves the cause out of a 400.
 */
public final class RequestChecks implements OperationInvokerAdvisor {

    /** Makes the advisor, which leaves other endpoints as they are. */
    public RequestChecks() {}

    @Override
    public OperationInvoker apply(
            EndpointId endpoint, OperationType type, OperationParameters parameters, OperationInvoker invoker) {
        if (!endpoint.equals(EndpointId.of(LimitersEndpoint.ID)) || !parameters.hasParameters()) {
            return invoker;
        }
        return context -> isHttp(context) ? answer(context, type, invoker) : invoker.invoke(context);
    }

    private static boolean isHttp(InvocationContext context) {
        return context.canResolve(WebServerNamespace.class);
    }

    private static Object answer(InvocationContext context, OperationType type, OperationInvoker invoker) {
        try {
            context.getArguments().forEach((field, value) -> {
                boolean allowed = field.equals(LimitersEndpoint.NAME)
                        ? value instanceof String[]
                        : type == OperationType.READ || Change.FIELDS.contains(field);
                if (!allowed) {
                    throw Change.refusal(unknown(field));
                }
            });
            Object answer = invoker.invoke(context);
            return answer != null
                    ? answer
                    : error(WebEndpointResponse.STATUS_NOT_FOUND, "There is no limiter or executor of this name.");
        } catch (InvalidEndpointRequestException refusal) {
            return error(WebEndpointResponse.STATUS_BAD_REQUEST, String.valueOf(refusal.getReason()));
        } catch (Change.NotStoredException failure) {
            return error(WebEndpointResponse.STATUS_SERVICE_UNAVAILABLE, String.valueOf(failure.getMessage()));
        }
    }

    private static String unknown(String field) {
        return SettingText.quote(field) + " cannot be changed. "
                + LimiterNames.nearest(field, Change.FIELDS)
                        .map(nearest -> "Did you mean '" + nearest + "'?")
                        .orElse("The fields are " + String.join(", ", Change.FIELDS) + ".");
    }

    private static WebEndpointResponse<Map<String, String>> error(int status, String cause) {
        return new WebEndpointResponse<>(OperationResponseBody.of(Map.of("error", cause)), status);
    }
}
